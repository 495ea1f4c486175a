// First cause: uncoalesced
// Each thread walks its own row, so the lanes of a warp read 1 KiB apart.
//> let rows = simulated ? 256 : 262144
//> let cols = 256
//> buffer float m[rows][cols] = uniform(-1, 1)
//> buffer float norms[rows]
//> scratch norms
//> launch row_norms<<<ceil_div(rows, 256), 256>>>(m, norms, rows, cols)
__global__ void row_norms(const float* m, float* norms, int rows, int cols) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= rows) return;
  float sum = 0.0f;
  for (int c = 0; c < cols; ++c) {
    float v = m[r * cols + c]; // guilty
    sum += v * v;
  }
  norms[r] = sqrtf(sum);
}

// First cause: tail, at the launch
// An SM holds one of these blocks, so 136 of them take two waves and the second has only four.
//> let blocks = simulated ? 1 : 136
//> let n = blocks * 1024
//> buffer float start[20][n] = uniform(0.5f, 2)
//> buffer float level[n]
//> scratch level
//> launch ring<<<blocks, 1024>>>(start, level, n, simulated ? 16 : 1000, 0.01f)
constexpr int MODES = 20;

__global__ void __launch_bounds__(1024) ring(const float* start, float* level, int n, int steps, float dt) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x[MODES];
  float v[MODES];
#pragma unroll
  for (int m = 0; m < MODES; ++m) {
    x[m] = start[m * n + i];
    v[m] = 0.0f;
  }
  for (int s = 0; s < steps; ++s) {
#pragma unroll
    for (int m = 0; m < MODES; ++m) {
      v[m] -= dt * (m + 1) * x[m];
      x[m] += dt * v[m];
    }
  }
  float sum = 0.0f;
#pragma unroll
  for (int m = 0; m < MODES; ++m) sum += x[m];
  level[i] = sum;
}

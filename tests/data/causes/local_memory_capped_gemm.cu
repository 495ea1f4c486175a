// First cause: local_memory
// A cap of 40 registers spills most of each thread's 8 by 8 accumulators.
//> options --maxrregcount=40
//> let n = simulated ? 128 : 3584
//> let depth = simulated ? 32 : 64
//> buffer float At[depth][n] = uniform(-1, 1)
//> buffer float B[depth][n] = uniform(-1, 1)
//> buffer float C[n][n]
//> scratch C
//> launch outer_products<<<dim3(n / 128, n / 128), dim3(16, 16)>>>(At, B, C, n, depth)
__global__ void outer_products(const float* At, const float* B, float* C, int n, int depth) {
  int col = blockIdx.x * 128 + threadIdx.x;
  int row = blockIdx.y * 128 + threadIdx.y;
  float acc[8][8] = {}; // guilty
#pragma unroll 1
  for (int k = 0; k < depth; ++k) {
    float b[8];
#pragma unroll
    for (int j = 0; j < 8; ++j) b[j] = B[k * n + col + 16 * j];
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      float a = At[k * n + row + 16 * i];
#pragma unroll
      for (int j = 0; j < 8; ++j)
        acc[i][j] += a * b[j]; // guilty
    }
  }
#pragma unroll
  for (int i = 0; i < 8; ++i)
#pragma unroll
    for (int j = 0; j < 8; ++j)
      C[(row + 16 * i) * n + col + 16 * j] = acc[i][j];
}

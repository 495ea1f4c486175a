// First cause: occupancy, at the launch
// Blocks of 32 by 1 threads hit the limit on resident blocks long before the SM is full.
//> let n = simulated ? 64 : 4096
//> buffer float u[n + 2][n + 32] = uniform(0, 1)
//> buffer float next[n][n]
//> scratch next
//> launch jacobi<<<dim3(n / 32, n), dim3(32, 1)>>>(u, next, n, n + 32)
__global__ void jacobi(const float* u, float* next, int n, int pitch) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int c = (y + 1) * pitch + x + 16;
  next[y * n + x] = 0.25f * (u[c - 1] + u[c + 1] + u[c - pitch] + u[c + pitch]);
}

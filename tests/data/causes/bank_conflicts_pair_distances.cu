// First cause: bank_conflicts
// Lanes read down a column of an unpadded 32-wide tile, all in the same banks.
//> let n = simulated ? 64 : 2048
//> let dims = simulated ? 64 : 256
//> buffer float p[n][dims] = uniform(0, 1)
//> buffer float q[n][dims] = uniform(0, 1)
//> buffer float dist[n][n]
//> scratch dist
//> launch manhattan<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(p, q, dist, n, dims)
__global__ void manhattan(const float* p, const float* q, float* dist, int n, int dims) {
  __shared__ float ps[32][32];
  __shared__ float qs[32][32];
  int tx = threadIdx.x;
  int ty = threadIdx.y;
  float sum = 0.0f;
  for (int d = 0; d < dims; d += 32) {
    ps[ty][tx] = p[(blockIdx.y * 32 + ty) * dims + d + tx];
    qs[ty][tx] = q[(blockIdx.x * 32 + ty) * dims + d + tx];
    __syncthreads();
    for (int k = 0; k < 32; ++k) {
      float a = ps[ty][k];
      float b = qs[tx][k]; // guilty
      sum += fabsf(a - b);
    }
    __syncthreads();
  }
  dist[(blockIdx.y * 32 + ty) * n + blockIdx.x * 32 + tx] = sum;
}

// First cause: none
// A padded tile makes both sides coalesced and free of conflicts, so DRAM is the limit.
//> let n = simulated ? 128 : 8192
//> buffer float in[n][n] = uniform(0, 1)
//> buffer float out[n][n]
//> scratch out
//> launch transpose<<<dim3(n / 64, n / 64), dim3(64, 8)>>>(in, out, n)
__global__ void transpose(const float* __restrict__ in, float* __restrict__ out, int n) {
  __shared__ float tile[64][65];
  int x0 = blockIdx.x * 64;
  int y0 = blockIdx.y * 64;
#pragma unroll
  for (int k = 0; k < 64; k += 8)
    tile[threadIdx.y + k][threadIdx.x] = in[(y0 + threadIdx.y + k) * n + x0 + threadIdx.x];
  __syncthreads();
#pragma unroll
  for (int k = 0; k < 64; k += 8)
    out[(x0 + threadIdx.y + k) * n + y0 + threadIdx.x] = tile[threadIdx.x][threadIdx.y + k];
}

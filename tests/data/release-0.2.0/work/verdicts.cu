//> buffer int y[2][32]
//> variant wrong
//> launch k<<<1, 63>>>(y, 0, 1)
//> variant overrun
//> launch k<<<1, 64>>>(y, 1, 0)
//> variant conflicts
//> launch staged<<<1, 64>>>(y)
//> expect y = i
//> require bank_conflicts <= 0
__global__ void k(int* y, int shift, int error) {
  y[threadIdx.x + shift] = threadIdx.x + (threadIdx.x == 5 ? error : 0);
}
__global__ void staged(int* y) {
  __shared__ int tile[128];
  tile[2 * threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (threadIdx.x == 3) printf("three\n");
  y[63 - threadIdx.x] = tile[2 * (63 - threadIdx.x)];
}

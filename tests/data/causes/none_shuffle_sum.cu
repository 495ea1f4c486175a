// First cause: none
// Wide loads, warp shuffles and one atomic for each block leave DRAM as the limit.
//> let blocks = simulated ? 2 : 1056
//> let n = blocks * 256 * 128
//> buffer float4 x[n] = make_float4(uniform(0, 1), 1, 0, -1)
//> buffer float total[1] = 0
//> scratch total
//> launch sum_all<<<blocks, 256>>>(x, total, n)
__device__ float warp_sum(float v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
  return v;
}

__global__ void sum_all(const float4* __restrict__ x, float* total, int n) {
  __shared__ float part[8];
  float sum = 0.0f;
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) {
    float4 v = x[i];
    sum += (v.x + v.y) + (v.z + v.w);
  }
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 32) {
    sum = warp_sum(threadIdx.x < 8 ? part[threadIdx.x] : 0.0f);
    if (threadIdx.x == 0) atomicAdd(total, sum);
  }
}

// First cause: none
// A coalesced 16-byte copy runs at the speed of DRAM.
//> let n = simulated ? 2048 : 1 << 24
//> buffer float4 src[n] = make_float4(i, 1, 2, 3)
//> buffer float4 dst[n]
//> scratch dst
//> launch copy4<<<n / 256, 256>>>(src, dst, n)
__global__ void copy4(const float4* __restrict__ src, float4* __restrict__ dst, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) dst[i] = src[i];
}

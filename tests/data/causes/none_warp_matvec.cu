// First cause: none
// A warp reads each row with wide loads and reduces by shuffles, so the matrix streams at the speed of DRAM.
//> let rows = simulated ? 32 : 1 << 17
//> buffer float4 A[rows][256] = make_float4(uniform(-1, 1), 1, 0, 2)
//> buffer float4 x[256] = make_float4(uniform(-1, 1), 1, 1, 1)
//> buffer float y[rows]
//> scratch y
//> launch matvec<<<rows / 8, 256>>>(A, x, y)
__global__ void matvec(const float4* __restrict__ A, const float4* __restrict__ x, float* y) {
  int row = blockIdx.x * 8 + threadIdx.x / 32;
  int lane = threadIdx.x % 32;
  float sum = 0.0f;
#pragma unroll
  for (int k = 0; k < 8; ++k) {
    float4 a = A[row * 256 + k * 32 + lane];
    float4 b = x[k * 32 + lane];
    sum += a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
  }
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(0xffffffff, sum, d);
  if (lane == 0) y[row] = sum;
}

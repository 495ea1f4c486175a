// First cause: none
// Independent float recurrences of one multiply-add each fill the FP32 units.
//> let n = simulated ? 256 : 132 * 8 * 256 * 6
//> buffer float x[4][n] = uniform(-1, 1)
//> buffer float y[4][n]
//> scratch y
//> launch chebyshev<<<n / 256, 256>>>(x, y, n, simulated ? 128 : 512)
__global__ void chebyshev(const float* x, float* y, int n, int pairs) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float twice[4], even[4], odd[4];
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    odd[k] = x[k * n + i];
    even[k] = 1.0f;
    twice[k] = 2.0f * odd[k];
  }
#pragma unroll 16
  for (int s = 0; s < pairs; ++s) {
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      even[k] = fmaf(twice[k], odd[k], -even[k]);
      odd[k] = fmaf(twice[k], even[k], -odd[k]);
    }
  }
#pragma unroll
  for (int k = 0; k < 4; ++k) y[k * n + i] = odd[k];
}

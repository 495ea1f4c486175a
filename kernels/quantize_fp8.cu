// Each row of a matrix is scaled so that its largest value is 448, the most that e4m3 holds, and
// then stored in 8 bits.
//
// An fp8 value has only two digits, so the check wants the very value, and lets only a few be one
// step off. Try a scale that is wrong by 2 %.
#include <cuda_fp8.h>

//> let rows = simulated ? 12 : 8192
//> let columns = simulated ? 260 : 2056
//> buffer float x[rows][columns] = normal(0, 1 + row % 7)
//> buffer float scales[rows]
//> buffer __nv_fp8_e4m3 q[rows][columns]
//> launch quantize<<<rows, 128>>>(x, scales, q, columns)
//> expect scales = largest(x + i * columns, columns) / 448
//> expect q = x[i] / (largest(x + row * columns, columns) / 448)
//> work bytes = 5 * rows * columns

__device__ float largest(const float* values, int count) {
  float most = 0;
  for (int at = 0; at < count; ++at) most = fmaxf(most, fabsf(values[at]));
  return most;
}

// A block takes one row, and each thread four values at a time.
__global__ void quantize(const float* x, float* scales, __nv_fp8_e4m3* q, int columns) {
  __shared__ float ofWarps[4];
  const size_t start = size_t{blockIdx.x} * columns;
  const auto* in = reinterpret_cast<const float4*>(x + start);
  auto* out = reinterpret_cast<__nv_fp8x4_e4m3*>(q + start);

  float most = 0;
  for (int at = threadIdx.x; at < columns / 4; at += blockDim.x) {
    const float4 v = in[at];
    most = fmaxf(most, fmaxf(fmaxf(fabsf(v.x), fabsf(v.y)), fmaxf(fabsf(v.z), fabsf(v.w))));
  }
  for (int distance = 16; distance > 0; distance /= 2)
    most = fmaxf(most, __shfl_xor_sync(~0u, most, distance));
  if (threadIdx.x % 32 == 0) ofWarps[threadIdx.x / 32] = most;
  __syncthreads();
  most = fmaxf(fmaxf(ofWarps[0], ofWarps[1]), fmaxf(ofWarps[2], ofWarps[3]));

  if (threadIdx.x == 0) scales[blockIdx.x] = most / 448;
  const float factor = 448 / most;
  for (int at = threadIdx.x; at < columns / 4; at += blockDim.x) {
    const float4 v = in[at];
    out[at] = __nv_fp8x4_e4m3(float4{v.x * factor, v.y * factor, v.z * factor, v.w * factor});
  }
}

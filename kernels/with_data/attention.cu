// Causal attention in half precision, checked against PyTorch. Each query
// looks at the keys up to its own place:
//
//   out = softmax(q * transpose(k) / sqrt(DEPTH)) * v
//
// attention.py gives the wanted values. It is host code, so run this file with
// `kpad run --host`, or trust its folder in the window. PyTorch runs once, and
// its result is kept until the buffers or attention.py change.

#include <cuda_fp16.h>

constexpr int DEPTH = 64;

//> tune WARPS = 4, 2, 8
//> let heads = simulated ? 2 : 16
//> let length = simulated ? 48 : 2048
//> cases length = 1, 33
//> buffer __half q[heads][length][DEPTH] = normal(0, 1)
//> buffer __half k[heads][length][DEPTH] = normal(0, 1)
//> buffer __half v[heads][length][DEPTH] = normal(0, 1)
//> buffer __half out[heads][length][DEPTH]
//> launch attend<<<dim3(ceil_div(length, WARPS), heads), 32 * WARPS>>>(q, k, v, out, length)
//> expect out = python("attention.py:attention", q, k, v) rtol 2e-3 atol 1e-4
//> work flops = 2.0 * heads * length * (length + 1) * DEPTH

// A warp takes one query, and each lane two of its 64 numbers. The scores are
// never stored: the sums are scaled down whenever a larger score turns up.
__global__ void attend(const __half* q, const __half* k, const __half* v, __half* out, int length) {
  const int lane = threadIdx.x % 32;
  const int query = blockIdx.x * (blockDim.x / 32) + threadIdx.x / 32;
  if (query >= length) return;
  const auto place = [&](int row) { return (size_t(blockIdx.y) * length + row) * DEPTH + 2 * lane; };
  const auto pairAt = [&](const __half* matrix, int row) {
    return __half22float2(*reinterpret_cast<const __half2*>(matrix + place(row)));
  };

  const float2 own = pairAt(q, query);
  float largest = -INFINITY;
  float weights = 0;
  float2 sum = {0, 0};
  for (int key = 0; key <= query; ++key) {
    const float2 other = pairAt(k, key);
    float score = own.x * other.x + own.y * other.y;
    for (int step = 16; step > 0; step /= 2) score += __shfl_xor_sync(0xffffffff, score, step);
    score *= rsqrtf(DEPTH);

    const float next = fmaxf(largest, score);
    const float shrink = expf(largest - next);
    const float weight = expf(score - next);
    const float2 value = pairAt(v, key);
    sum = {sum.x * shrink + weight * value.x, sum.y * shrink + weight * value.y};
    weights = weights * shrink + weight;
    largest = next;
  }
  *reinterpret_cast<__half2*>(out + place(query)) = __floats2half2_rn(sum.x / weights, sum.y / weights);
}

// Kernelpad's own kernels, the same for every file: they search buffers, and serve the timing.
#include "kernelpad/judging.h"
#include "kernelpad/timing.cuh"

using namespace kernelpad_layout;

#define FOR_EACH_INDEX(index, first, count)                                                       \
  for (long long index = (first) + static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x; \
       index < (count); index += static_cast<long long>(gridDim.x) * blockDim.x)

extern "C" __global__ void kernelpad_tally(Search search, Tally* tally) {
  Bits count = 0;
  Bits lowest = ~0ull;
  FOR_EACH_INDEX(index, search.first, search.count) {
    if (isFound(search, index) && count++ == 0) lowest = index;
  }
  if (!__any_sync(~0u, count != 0)) return;
  for (int distance = 16; distance > 0; distance /= 2) {
    count += __shfl_xor_sync(~0u, count, distance);
    lowest = min(lowest, __shfl_xor_sync(~0u, lowest, distance));
  }
  if (threadIdx.x % 32 == 0) {
    atomicAdd(&tally->count, count);
    atomicMin(&tally->lowestIndex, lowest);
  }
}

/// `out` may be one of the search's own arrays of flags.
extern "C" __global__ void kernelpad_mark(Search search, unsigned char* out) {
  FOR_EACH_INDEX(index, 0, search.count) out[index] = markOf(search, index);
}

/// Threads that race here all store the same value.
extern "C" __global__ void kernelpad_follow_pointers(const Bits* words, long long count,
                                                     Pointee* pointees, long long pointeeCount) {
  FOR_EACH_INDEX(index, 0, count) notePointer(words[index], pointees, pointeeCount);
}

__device__ Summary summaryOfLaneAbove(const Summary& own, int distance) {
  Bits words[sizeof(Summary) / sizeof(Bits)];
  memcpy(words, &own, sizeof words);
  for (Bits& word : words) word = __shfl_down_sync(~0u, word, distance);
  Summary other;
  memcpy(&other, words, sizeof other);
  return other;
}

/// Adds to `sizes`, and writes a summary for each block. The host merges those, in an order that is
/// the same every time.
extern "C" __global__ void kernelpad_survey(Search search, Sizes* sizes, Summary* summaries) {
  __shared__ unsigned counts[2 * kExponents];
  __shared__ Summary ofWarps[32];
  for (int at = threadIdx.x; at < 2 * kExponents; at += blockDim.x) counts[at] = 0;
  __syncthreads();
  Summary own{};
  FOR_EACH_INDEX(index, 0, search.count) {
    survey(search, index, own, [](int place) { atomicAdd(&counts[place], 1u); });
  }
  // Lane 0 ends with each lane's share once. What the upper lanes gather is never used.
#pragma unroll 1
  for (int distance = 16; distance > 0; distance /= 2)
    merge(own, summaryOfLaneAbove(own, distance));
  if (threadIdx.x % 32 == 0) ofWarps[threadIdx.x / 32] = own;
  __syncthreads();
  for (int at = threadIdx.x; at < 2 * kExponents; at += blockDim.x) {
    if (counts[at] != 0) atomicAdd(&sizes->counts[at], static_cast<Bits>(counts[at]));
  }
  if (threadIdx.x != 0) return;
#pragma unroll 1
  for (unsigned warp = 1; warp < blockDim.x / 32; ++warp) merge(own, ofWarps[warp]);
  summaries[blockIdx.x] = own;
}

extern "C" __global__ void kernelpad_perturb(Perturbation perturbation) {
  FOR_EACH_INDEX(scalar, 0, perturbation.count * perturbation.element.components)
  perturbScalar(perturbation, scalar);
}

/// Printed before and after a user's kernel. A GPU drops lines without a word when its printf
/// buffer is full, and one of these goes with them.
extern "C" __global__ void kernelpad_mark_output() { printf(KERNELPAD_OUTPUT_MARK); }

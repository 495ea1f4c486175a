// The kernels that set the scene for a timed launch. They are part of support.cu's unit.
#pragma once

namespace kernelpad_timing {

template <class Action>
__device__ void forEachIndex(long long count, Action action) {
  for (long long index = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
       index < count; index += static_cast<long long>(gridDim.x) * blockDim.x)
    action(index);
}

/// How many of the bytes at two addresses can be taken 16 at a time.
__device__ inline long long vectorBytes(const char* one, const char* other, long long bytes) {
  const auto both =
      reinterpret_cast<unsigned long long>(one) | reinterpret_cast<unsigned long long>(other);
  return both % 16 == 0 ? bytes / 16 * 16 : 0;
}

}  // namespace kernelpad_timing

/// Widens `ends`, the first and the last piece of `1 << pieceBits` bytes in which the two differ.
extern "C" __global__ void kernelpad_find_changes(const char* now, const char* before,
                                                  long long bytes, int pieceBits, unsigned* ends) {
  using namespace kernelpad_timing;
  unsigned first = ~0u;
  unsigned last = 0;
  const auto note = [&](long long byte) {
    first = min(first, static_cast<unsigned>(byte >> pieceBits));
    last = max(last, static_cast<unsigned>(byte >> pieceBits));
  };
  const long long bulk = vectorBytes(now, before, bytes);
  forEachIndex(bulk / 16, [&](long long index) {
    const uint4 a = reinterpret_cast<const uint4*>(now)[index];
    const uint4 b = reinterpret_cast<const uint4*>(before)[index];
    if ((a.x ^ b.x) | (a.y ^ b.y) | (a.z ^ b.z) | (a.w ^ b.w)) note(index * 16);
  });
  forEachIndex(bytes - bulk, [&](long long index) {
    if (now[bulk + index] != before[bulk + index]) note(bulk + index);
  });
  for (int distance = 16; distance > 0; distance /= 2) {
    first = min(first, __shfl_xor_sync(~0u, first, distance));
    last = max(last, __shfl_xor_sync(~0u, last, distance));
  }
  if (threadIdx.x % 32 == 0 && first <= last) {
    atomicMin(ends, first);
    atomicMax(ends + 1, last);
  }
}

/// Copies. If `streaming`, the source's lines are the first to leave L2, and so push out little.
extern "C" __global__ void kernelpad_restore(char* to, const char* from, long long bytes,
                                             int streaming) {
  using namespace kernelpad_timing;
  const long long bulk = vectorBytes(to, from, bytes);
  forEachIndex(bulk / 16, [&](long long index) {
    const uint4* source = reinterpret_cast<const uint4*>(from) + index;
    reinterpret_cast<uint4*>(to)[index] = streaming ? __ldcs(source) : __ldcg(source);
  });
  forEachIndex(bytes - bulk, [&](long long index) { to[bulk + index] = from[bulk + index]; });
}

/// Pushes everything else out of L2 by reading. Writing would leave dirty lines, and the timed
/// kernel would pay for their write-back. The store only keeps the loads from being optimised away.
extern "C" __global__ void kernelpad_flush(uint4* buffer, long long count) {
  unsigned seen = 0;
  kernelpad_timing::forEachIndex(count, [&](long long index) {
    const uint4 value = __ldcg(buffer + index);
    seen |= value.x | value.y | value.z | value.w;
  });
  if (seen == 0x9e3779b9) buffer->x = 0;
}

/// Drops the flush's own lines from L2, so that the timed kernel has none to evict.
extern "C" __global__ void kernelpad_discard(char* buffer, long long lines) {
#if __CUDA_ARCH__ >= 800
  kernelpad_timing::forEachIndex(lines, [&](long long line) {
    asm volatile("discard.L2 [%0], 128;" : : "l"(buffer + line * 128) : "memory");
  });
#endif
}

/// Holds the stream until the host has queued what follows, so that no launch delay is timed.
/// A driver call that waits for the GPU would deadlock behind it, hence the time limit.
extern "C" __global__ void kernelpad_gate(const volatile unsigned* opened, unsigned ticket) {
  constexpr long long kLimitCycles = 100000000;  // about 50 ms
  const long long start = clock64();
  while (static_cast<int>(*opened - ticket) < 0 && clock64() - start < kLimitCycles) {
  }
}

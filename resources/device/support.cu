// Kernelpad's own kernels, the same for every file: they search buffers, and serve the timing.
#include "kernelpad/layout.h"
#include "kernelpad/timing.cuh"

using namespace kernelpad_layout;
using Byte = unsigned char;
using Bits = unsigned long long;

#define FOR_EACH_INDEX(index, first, count)                                                       \
  for (long long index = (first) + static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x; \
       index < (count); index += static_cast<long long>(gridDim.x) * blockDim.x)

__device__ Bits loadBits(Bits address, long long bytes) {
  if (bytes == 4) return *reinterpret_cast<const unsigned*>(address);
  if (bytes == 8) return *reinterpret_cast<const Bits*>(address);
  if (bytes == 2) return *reinterpret_cast<const unsigned short*>(address);
  return *reinterpret_cast<const Byte*>(address);
}

__device__ double toReal(Bits bits, const ElementType& type) {
  if (type.scalarBytes == 4) return __uint_as_float(static_cast<unsigned>(bits));
  if (type.scalarBytes == 8) return __longlong_as_double(static_cast<long long>(bits));
  if (type.scalar == Scalar::BrainFloat) return __uint_as_float(static_cast<unsigned>(bits) << 16);
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<unsigned short>(bits)));
  return value;
}

/// Elements are read in words where their size allows, and in bytes otherwise.
__device__ int wordBytes(const ElementType& type) { return type.bytes % 4 == 0 ? 4 : 1; }

__device__ bool isPoisoned(const Search& search, long long index) {
  const int step = wordBytes(search.element);
#pragma unroll 1
  for (long long at = index * search.element.bytes; at < (index + 1) * search.element.bytes;
       at += step) {
    const Bits poison =
        step == 4 ? search.poison * 0x10001 : (search.poison >> (at & 1) * 8) & 0xff;
    if (loadBits(search.got + at, step) != poison) return false;
  }
  return true;
}

__device__ bool isDifferent(const Search& search, long long index) {
  const int step = wordBytes(search.element);
#pragma unroll 1
  for (long long at = index * search.element.bytes; at < (index + 1) * search.element.bytes;
       at += step) {
    if (loadBits(search.got + at, step) != loadBits(search.want + at, step)) return true;
  }
  return false;
}

__device__ bool isWrong(const Search& search, long long index) {
  const ElementType& type = search.element;
#pragma unroll 1
  for (long long component = 0; component < type.components; ++component) {
    const long long at = index * type.bytes + component * type.scalarBytes;
    const Bits gotBits = loadBits(search.got + at, type.scalarBytes);
    const Bits wantBits = loadBits(search.want + at, type.scalarBytes);
    if (gotBits == wantBits) continue;
    if (type.scalar == Scalar::Signed || type.scalar == Scalar::Unsigned) return true;
    const double got = toReal(gotBits, type);
    const double want = toReal(wantBits, type);
    if (isnan(got) && isnan(want)) continue;
    if (!isfinite(got) || !isfinite(want)) return true;
    // Two products, because |want| + magnitude can overflow.
    if (fabs(got - want) > search.tolerance * fabs(want) + search.tolerance * search.magnitude) {
      return true;
    }
  }
  return false;
}

__device__ bool passes(const Search& search, long long index) {
  const bool marked = search.marks != 0 && loadBits(search.marks + index, 1) != 0;
  if (search.test == Test::Poisoned) return isPoisoned(search, index);
  if (search.test == Test::Wrong) return !marked && isWrong(search, index);
  if (search.test != Test::Different && !marked) return false;
  return search.test == Test::Marked || isDifferent(search, index);
}

extern "C" __global__ void kernelpad_tally(Search search, Tally* tally) {
  Bits count = 0;
  Bits lowest = ~0ull;
  FOR_EACH_INDEX(index, search.first, search.count) {
    if (passes(search, index) && count++ == 0) lowest = index;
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

/// Marks the poisoned elements; if `again`, only those that were marked before.
extern "C" __global__ void kernelpad_mark(Search search, long long again) {
  Byte* marks = reinterpret_cast<Byte*>(search.marks);
  FOR_EACH_INDEX(index, 0, search.count) {
    marks[index] = (!again || marks[index]) && isPoisoned(search, index);
  }
}

/// Writes 1 for each marked element, 2 for each wrong one and 0 for the rest. `out` may be the
/// marks.
extern "C" __global__ void kernelpad_mark_wrong(Search search, Byte* out) {
  FOR_EACH_INDEX(index, 0, search.count) {
    const bool marked = search.marks != 0 && loadBits(search.marks + index, 1) != 0;
    out[index] = marked ? 1 : 2 * isWrong(search, index);
  }
}

/// Each warp writes the sum of its finite (want * scale)^2 and how many they were. The host adds
/// them up, in an order that is the same every time.
extern "C" __global__ void kernelpad_squares(Search search, double scale, double* partials) {
  const ElementType& type = search.element;
  double sum = 0;
  double finite = 0;
  FOR_EACH_INDEX(index, 0, search.count) {
#pragma unroll 1
    for (long long component = 0; component < type.components; ++component) {
      const Bits at = search.want + index * type.bytes + component * type.scalarBytes;
      const double value = toReal(loadBits(at, type.scalarBytes), type);
      if (!isfinite(value)) continue;
      sum += (value * scale) * (value * scale);
      finite += 1;
    }
  }
  for (int distance = 16; distance > 0; distance /= 2) {
    sum += __shfl_xor_sync(~0u, sum, distance);
    finite += __shfl_xor_sync(~0u, finite, distance);
  }
  if (threadIdx.x % 32 == 0) {
    double* own = partials + (blockIdx.x * blockDim.x + threadIdx.x) / 32 * 2;
    own[0] = sum;
    own[1] = finite;
  }
}

/// Printed before and after a user's kernel. A GPU drops lines without a word when its printf
/// buffer is full, and one of these goes with them.
extern "C" __global__ void kernelpad_mark_output() { printf(KERNELPAD_OUTPUT_MARK); }

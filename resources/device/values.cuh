// What the elements of buffers are, and how they get their values. Exported programs hold this too.
#pragma once

#include "kernelpad/layout.h"

struct __half;
struct __half2;
struct __nv_bfloat16;
struct __nv_bfloat162;
struct __nv_fp8_e4m3;
struct __nv_fp8x2_e4m3;
struct __nv_fp8x4_e4m3;
struct __nv_fp8_e5m2;
struct __nv_fp8x2_e5m2;
struct __nv_fp8x4_e5m2;
namespace c10 {
struct Half;
struct BFloat16;
struct Float8_e4m3fn;
struct Float8_e5m2;
}  // namespace c10
namespace cutlass {
struct half_t;
struct bfloat16_t;
struct tfloat32_t;
struct float_e4m3_t;
struct float_e5m2_t;
}  // namespace cutlass

namespace __kp {

using namespace kernelpad_layout;

template <Scalar kind, int bytes, int count>
struct Scalars {
  static constexpr Scalar scalar = kind;
  static constexpr int scalarBytes = bytes;
  static constexpr int components = count;
};

template <class T, class = void>
struct Complex : Scalars<Scalar::Opaque, 0, 0> {};

template <class T, bool isEnum = __is_enum(T)>
struct Element : Complex<T> {};
template <class T>
struct Element<T, true> : Element<__underlying_type(T)> {};

/// The complex numbers of Thrust, libcu++, CUTLASS and PyTorch count as vectors, as cuComplex is.
template <template <class> class Number, class Part>
struct Complex<Number<Part>, decltype(static_cast<const Number<Part>*>(nullptr)->imag(),
                                      void(sizeof(char[sizeof(Number<Part>) == 2 * sizeof(Part) &&
                                                               Element<Part>::components == 1
                                                           ? 1
                                                           : -1])))>
    : Scalars<Element<Part>::scalar, sizeof(Part), 2> {};

#define KERNELPAD_ELEMENT(Type, kind, bytes, count) \
  template <>                                       \
  struct Element<Type> : Scalars<Scalar::kind, bytes, count> {};
#define KERNELPAD_FAMILY(Type, prefix, kind)          \
  KERNELPAD_ELEMENT(Type, kind, sizeof(Type), 1)      \
  KERNELPAD_ELEMENT(prefix##1, kind, sizeof(Type), 1) \
  KERNELPAD_ELEMENT(prefix##2, kind, sizeof(Type), 2) \
  KERNELPAD_ELEMENT(prefix##3, kind, sizeof(Type), 3) \
  KERNELPAD_ELEMENT(prefix##4, kind, sizeof(Type), 4)
#define KERNELPAD_ALIGNED(prefix, kind)        \
  KERNELPAD_ELEMENT(prefix##4_16a, kind, 8, 4) \
  KERNELPAD_ELEMENT(prefix##4_32a, kind, 8, 4)

// CUDA 13 deprecates long4 and its like, which a file may still use. Only nvcc warns of that.
#ifndef __CUDACC_RTC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#endif
KERNELPAD_FAMILY(signed char, char, Signed)
KERNELPAD_FAMILY(unsigned char, uchar, Unsigned)
KERNELPAD_FAMILY(short, short, Signed)
KERNELPAD_FAMILY(unsigned short, ushort, Unsigned)
KERNELPAD_FAMILY(int, int, Signed)
KERNELPAD_FAMILY(unsigned, uint, Unsigned)
KERNELPAD_FAMILY(long, long, Signed)
KERNELPAD_FAMILY(unsigned long, ulong, Unsigned)
KERNELPAD_FAMILY(long long, longlong, Signed)
KERNELPAD_FAMILY(unsigned long long, ulonglong, Unsigned)
KERNELPAD_FAMILY(float, float, Float)
KERNELPAD_FAMILY(double, double, Float)
#ifndef __CUDACC_RTC__
#pragma GCC diagnostic pop
#endif
KERNELPAD_ELEMENT(char, Signed, 1, 1)
KERNELPAD_ELEMENT(bool, Unsigned, 1, 1)
KERNELPAD_ELEMENT(__half, Float, 2, 1)
KERNELPAD_ELEMENT(__half2, Float, 2, 2)
KERNELPAD_ELEMENT(__nv_bfloat16, BrainFloat, 2, 1)
KERNELPAD_ELEMENT(__nv_bfloat162, BrainFloat, 2, 2)
KERNELPAD_ELEMENT(c10::Half, Float, 2, 1)
KERNELPAD_ELEMENT(c10::BFloat16, BrainFloat, 2, 1)
KERNELPAD_ELEMENT(c10::Float8_e4m3fn, FloatE4M3, 1, 1)
KERNELPAD_ELEMENT(c10::Float8_e5m2, FloatE5M2, 1, 1)
KERNELPAD_ELEMENT(__nv_fp8_e4m3, FloatE4M3, 1, 1)
KERNELPAD_ELEMENT(__nv_fp8x2_e4m3, FloatE4M3, 1, 2)
KERNELPAD_ELEMENT(__nv_fp8x4_e4m3, FloatE4M3, 1, 4)
KERNELPAD_ELEMENT(__nv_fp8_e5m2, FloatE5M2, 1, 1)
KERNELPAD_ELEMENT(__nv_fp8x2_e5m2, FloatE5M2, 1, 2)
KERNELPAD_ELEMENT(__nv_fp8x4_e5m2, FloatE5M2, 1, 4)
KERNELPAD_ELEMENT(cutlass::half_t, Float, 2, 1)
KERNELPAD_ELEMENT(cutlass::bfloat16_t, BrainFloat, 2, 1)
KERNELPAD_ELEMENT(cutlass::tfloat32_t, TensorFloat, 4, 1)
KERNELPAD_ELEMENT(cutlass::float_e4m3_t, FloatE4M3, 1, 1)
KERNELPAD_ELEMENT(cutlass::float_e5m2_t, FloatE5M2, 1, 1)
#if __CUDACC_VER_MAJOR__ >= 13
KERNELPAD_ALIGNED(long, Signed)
KERNELPAD_ALIGNED(ulong, Unsigned)
KERNELPAD_ALIGNED(longlong, Signed)
KERNELPAD_ALIGNED(ulonglong, Unsigned)
KERNELPAD_ALIGNED(double, Float)
#endif

template <class T>
constexpr bool isStruct = Element<T>::scalar == Scalar::Opaque && (__is_class(T) || __is_union(T));

/// cuda_fp16.h and cuda_bf16.h give their pairs copy constructors that only copy the bits, and so
/// pass them on to any plain struct that has one.
template <class T>
constexpr bool canBeElement =
    __is_trivially_copyable(T) || __is_aggregate(T) || Element<T>::scalar != Scalar::Opaque;

/// Tells the compile worker, through the PTX, that it has a struct's members to find.
template <class T>
__device__ void noteElement() {
  if constexpr (isStruct<T>) asm volatile("// kernelpad has a struct of %0." ::"n"(sizeof(T)));
}

/// The debug information of this describes them.
template <class T, bool = isStruct<T>>
struct StructHolder {
  T element;
};
template <class T>
struct StructHolder<T, false> {
  int element;
};

/// The element type of a variable, and its last two dimensions.
template <class T>
struct VariableLayout {
  using ElementOfVariable = T;
  static constexpr bool writable = true;
  static constexpr long long rank = 0, rows = 1, columns = 1;
};
template <class T>
struct VariableLayout<const T> : VariableLayout<T> {
  static constexpr bool writable = false;
};
template <class T, unsigned long long n>
struct Array : VariableLayout<T> {
  static constexpr long long rank = VariableLayout<T>::rank + 1;
  static constexpr long long rows = rank == 2 ? n : VariableLayout<T>::rows;
  static constexpr long long columns = rank == 1 ? n : VariableLayout<T>::columns;
};
template <class T, size_t n>
struct VariableLayout<T[n]> : Array<T, n> {};
template <class T, size_t n>
struct VariableLayout<const T[n]> : Array<const T, n> {};
/// decltype takes a __managed__ variable only in brackets, and then gives a reference.
template <class T>
struct VariableLayout<T&> : VariableLayout<T> {};

__device__ inline long long firstIndex() {
  return static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
}
__device__ inline long long gridStride() { return static_cast<long long>(gridDim.x) * blockDim.x; }

__device__ inline long long countOf(const FillJob& job) { return job.count; }
/// The element's index in one dimension, or 0 in one that the buffer lacks.
__device__ inline long long indexOf(const FillJob& job, long long index, long long dimension) {
  long long within = 0;
  // Unrolled, so that the job stays in registers.
#pragma unroll
  for (int at = kMostDimensions - 1; at >= 0; --at) {
    if (at >= job.extents.rank || at < dimension) continue;
    if (at == dimension) within = index % job.extents.sizes[at];
    index /= job.extents.sizes[at];
  }
  return within;
}
__device__ inline long long rowOf(const FillJob& job, long long index) {
  return indexOf(job, index, job.extents.rank - 2);
}
__device__ inline long long columnOf(const FillJob& job, long long index) {
  return indexOf(job, index, job.extents.rank - 1);
}
__device__ inline void* const* buffersOf(const FillJob& job) {
  return reinterpret_cast<void* const*>(job.buffers);
}
/// Stores a struct without assigning it. One that has a half2 in a union, as ggml's blocks have,
/// cannot be assigned. And some are assigned byte by byte, where ptxas 13.0 turns the low byte of a
/// freshly rounded half into its whole part.
template <class T>
struct BitsOf {
  alignas(T) char bytes[sizeof(T)];

  // Not inlined, so that the value is first made in memory, member by member.
  __device__ __noinline__ void operator=(const T& value) {
    memcpy(__builtin_assume_aligned(bytes, alignof(T)),
           __builtin_assume_aligned(&value, alignof(T)), sizeof bytes);
  }
};
template <class T>
__device__ auto* outputOf(const FillJob& job) {
  if constexpr (isStruct<T>) {
    return reinterpret_cast<BitsOf<T>*>(job.out);
  } else {
    return reinterpret_cast<T*>(job.out);
  }
}

/// The random numbers of one element: SplitMix64, started from a hash of the key and the index.
struct RandomStream {
  unsigned long long state;

  __device__ RandomStream(const FillJob& job, long long index)
      : state(mix(job.randomKey ^ mix(index))) {}
  __device__ unsigned long long next() { return mix(state += 0x9e3779b97f4a7c15ull); }

  __device__ static unsigned long long mix(unsigned long long z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ull;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebull;
    return z ^ (z >> 31);
  }
};

// Draws are floats unless the element's scalars have 8 bytes. They use only correctly rounded
// operations, named outright, so that every device gives the same bits.
template <class T, bool wide = Element<T>::scalarBytes == 8>
struct UniformDraw {
  RandomStream& random;
  __device__ float operator()(float lo, float hi) const {
    const float value = __fmaf_rn((random.next() >> 40) * 0x1p-24f, __fsub_rn(hi, lo), lo);
    return value == hi ? lo : value;
  }
};
template <class T>
struct UniformDraw<T, true> {
  RandomStream& random;
  __device__ double operator()(double lo, double hi) const {
    const double value = __fma_rn((random.next() >> 11) * 0x1p-53, __dsub_rn(hi, lo), lo);
    return value == hi ? lo : value;
  }
};

template <class T>
struct NormalDraw {
  RandomStream& random;
  using Real = decltype(UniformDraw<T>{random}(0, 1));
  __device__ Real operator()(Real mean, Real deviation) const {
    const UniformDraw<T> uniform{random};
    const Real radius = sqrt(-2 * log(1 - uniform(0, 1)));
    return mean + deviation * radius * cospi(uniform(0, 2));
  }
};

struct IntegerDraw {
  RandomStream& random;
  /// The result has the type of the bounds, so that it mixes with other ints as a literal would.
  template <class Lo, class Hi>
  __device__ auto operator()(Lo lo, Hi hi) const {
    const auto first = static_cast<unsigned long long>(static_cast<long long>(lo));
    const auto range = static_cast<unsigned long long>(static_cast<long long>(hi)) - first;
    const auto draw = static_cast<long long>(first + __umul64hi(random.next(), range));
    return static_cast<decltype(lo + hi)>(draw);
  }
};

template <class T>
constexpr bool isBool = false;
template <>
inline constexpr bool isBool<bool> = true;

/// Stands before a comma and an `expect` line's value for element `at`. If T cannot hold that
/// value, `*unfit` ends as the complement of the first such index.
template <class T>
struct RangeWatch {
  long long at;
  void* const* unfit;
};

/// Anything but a number goes to C++'s own comma, and so compiles or fails as if nothing watched.
template <class T, class V, char = sizeof(char[Element<V>::components == 1 ? 1 : -1])>
__device__ V operator,(RangeWatch<T> watch, const V& value) {
  using To = Element<T>;
  using From = Element<V>;
  constexpr bool toInteger = To::scalar == Scalar::Signed || To::scalar == Scalar::Unsigned;
  constexpr bool fromReal = From::scalar == Scalar::Float && From::scalarBytes > 2;
  constexpr bool fromInteger = From::scalar == Scalar::Signed || From::scalar == Scalar::Unsigned;
  constexpr bool narrows = To::scalarBytes < From::scalarBytes || (toInteger && fromReal);
  if constexpr (To::components == 1 && From::components == 1 && !isBool<T> && narrows &&
                (fromReal || fromInteger)) {
    const auto number = static_cast<double>(value);
    const double half = static_cast<double>(1ull << (8 * To::scalarBytes - 1));
    const double size = number < 0 ? -number : number;
    bool fits = size < (To::scalar == Scalar::Float && To::scalarBytes == 2 ? 65520 : 0x1p128) ||
                !(size <= 0x1.fffffffffffffp1023);
    // Beyond these, an fp8 type no longer rounds but saturates.
    if (To::scalar == Scalar::FloatE4M3) fits = !(size > 464);
    if (To::scalar == Scalar::FloatE5M2) fits = !(size >= 61440);
    if (To::scalar == Scalar::Signed) fits = number < half && (number >= -half || size < half + 1);
    if (To::scalar == Scalar::Unsigned) fits = number > -1 && number < 2 * half;
    if (!fits)
      atomicMax((unsigned long long*)watch.unfit, ~static_cast<unsigned long long>(watch.at));
  }
  return value;
}

}  // namespace __kp

// What the kernels of a PyTorch extension take from PyTorch, whose own headers need its host
// library and Python's. The types have PyTorch's names and layouts. It must stay valid C++14.
#pragma once

#ifndef __CUDACC_RTC__
#include <assert.h>
#include <stdint.h>

#include <limits>
#include <tuple>
#define KERNELPAD_TUPLE ::std::tuple
#elif defined(KERNELPAD_NAMES_PHILOX)
#include <cuda/std/tuple>
#define KERNELPAD_TUPLE ::cuda::std::tuple
#endif
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define C10_HOST_DEVICE __host__ __device__
#define C10_DEVICE __device__
#define C10_WARP_SIZE 32
#define C10_RESTRICT __restrict__
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(threads, blocks)
#define CUDA_KERNEL_ASSERT(condition) assert(condition)
#define CUDA_KERNEL_LOOP_TYPE(i, n, Index)                                             \
  int64_t __kp_loop_##i = static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x; \
  for (Index i = __kp_loop_##i; __kp_loop_##i < (n);                                   \
       __kp_loop_##i += blockDim.x * gridDim.x, i = __kp_loop_##i)
#define CUDA_KERNEL_LOOP(i, n) CUDA_KERNEL_LOOP_TYPE(i, n, int)

// As in PyTorch, two of a kind give that kind, and so does one with an integer. With a float or a
// double, the result is that.
#define KERNELPAD_MIXED(Type, op, Other, Result, Wide)           \
  __device__ inline Result operator op(Type a, Other b) {        \
    return static_cast<Wide>(a) op static_cast<Wide>(Result(b)); \
  }                                                              \
  __device__ inline Result operator op(Other a, Type b) {        \
    return static_cast<Wide>(Result(a)) op static_cast<Wide>(b); \
  }
#define KERNELPAD_OPERATOR(Type, op)                                                              \
  __device__ inline Type operator op(Type a, Type b) { return float(a) op float(b); }             \
  __device__ inline Type& operator op##=(Type & a, const Type & b) { return a = a op b; }         \
  __device__ inline float& operator op##=(float& a, const Type & b) { return a = a op float(b); } \
  KERNELPAD_MIXED(Type, op, float, float, float)                                                  \
  KERNELPAD_MIXED(Type, op, double, double, double)                                               \
  KERNELPAD_MIXED(Type, op, int, Type, float)                                                     \
  KERNELPAD_MIXED(Type, op, int64_t, Type, float)
#define KERNELPAD_COMPARISON(Type, op)                                                \
  __device__ inline bool operator op(Type a, Type b) { return float(a) op float(b); } \
  template <class Other>                                                              \
  __device__ bool operator op(Type a, Other b) {                                      \
    return float(a) op b;                                                             \
  }                                                                                   \
  template <class Other>                                                              \
  __device__ bool operator op(Other a, Type b) {                                      \
    return a op float(b);                                                             \
  }
#define KERNELPAD_SHORT_FLOAT(Type, Native, narrow, widen, toBits, fromBits)       \
  struct alignas(2) Type {                                                         \
    unsigned short x;                                                              \
    struct from_bits_t {};                                                         \
    __device__ static constexpr from_bits_t from_bits() { return {}; }             \
    Type() = default;                                                              \
    __device__ constexpr Type(unsigned short bits, from_bits_t) : x(bits) {}       \
    __device__ Type(float value) : x(toBits(narrow(value))) {}                     \
    __device__ Type(const Native& value) : x(toBits(value)) {}                     \
    __device__ operator float() const { return widen(fromBits(x)); }               \
    KERNELPAD_TO_NATIVE __device__ operator Native() const { return fromBits(x); } \
  };                                                                               \
  __device__ inline Type operator-(Type a) { return -float(a); }                   \
  __device__ inline Type __ldg(const Type* address) {                              \
    return {::__ldg(&address->x), Type::from_bits()};                              \
  }                                                                                \
  KERNELPAD_COMPARISON(Type, ==)                                                   \
  KERNELPAD_COMPARISON(Type, !=)                                                   \
  KERNELPAD_COMPARISON(Type, <)                                                    \
  KERNELPAD_COMPARISON(Type, <=)                                                   \
  KERNELPAD_COMPARISON(Type, >)                                                    \
  KERNELPAD_COMPARISON(Type, >=)                                                   \
  KERNELPAD_OPERATOR(Type, +)                                                      \
  KERNELPAD_OPERATOR(Type, -)                                                      \
  KERNELPAD_OPERATOR(Type, *)                                                      \
  KERNELPAD_OPERATOR(Type, /)

namespace c10 {
#define KERNELPAD_TO_NATIVE
KERNELPAD_SHORT_FLOAT(Half, __half, __float2half, __half2float, __half_as_ushort, __ushort_as_half)
#undef KERNELPAD_TO_NATIVE
#define KERNELPAD_TO_NATIVE explicit
KERNELPAD_SHORT_FLOAT(BFloat16, __nv_bfloat16, __float2bfloat16, __bfloat162float,
                      __bfloat16_as_ushort, __ushort_as_bfloat16)
}  // namespace c10

// Without these, the limits of the two types would be zeros. NVRTC has the template only where the
// file names it.
#define KERNELPAD_LIMIT(name, bits) \
  __device__ static constexpr Type name() { return {bits, Type::from_bits()}; }
#define KERNELPAD_LIMITS(Name, precision, smallest, largest, step) \
  template <>                                                      \
  class KERNELPAD_STD::numeric_limits<c10::Name> {                 \
    using Type = c10::Name;                                        \
                                                                   \
   public:                                                         \
    static constexpr bool is_specialized = true, is_signed = true; \
    static constexpr bool is_integer = false, has_infinity = true; \
    static constexpr int digits = precision;                       \
    KERNELPAD_LIMIT(min, smallest)                                 \
    KERNELPAD_LIMIT(max, largest)                                  \
    KERNELPAD_LIMIT(lowest, 0x8000 | largest)                      \
    KERNELPAD_LIMIT(epsilon, step)                                 \
    KERNELPAD_LIMIT(infinity, largest + 1)                         \
    KERNELPAD_LIMIT(quiet_NaN, 0x7FFF)                             \
  };
#ifndef __CUDACC_RTC__
#define KERNELPAD_STD std
#elif defined(KERNELPAD_NAMES_LIMITS)
#include <cuda/std/limits>
#define KERNELPAD_STD cuda::std
#endif
#ifdef KERNELPAD_STD
KERNELPAD_LIMITS(Half, 11, 0x0400, 0x7BFF, 0x1400)
KERNELPAD_LIMITS(BFloat16, 8, 0x0080, 0x7F7F, 0x3C00)
#endif

namespace at {

using namespace c10;

template <class T>
__device__ constexpr T ceil_div(T a, T b) {
  return (a + b - 1) / b;
}

template <class T, bool onCuda>
struct AccumulateType {
  using type = int64_t;
};
template <bool onCuda>
struct AccumulateType<bool, onCuda> {
  using type = bool;
};
template <bool onCuda>
struct AccumulateType<double, onCuda> {
  using type = double;
};
template <>
struct AccumulateType<float, false> : AccumulateType<double, false> {};
template <>
struct AccumulateType<float, true> {
  using type = float;
};
template <bool onCuda>
struct AccumulateType<Half, onCuda> : AccumulateType<float, true> {};
template <bool onCuda>
struct AccumulateType<BFloat16, onCuda> : AccumulateType<float, true> {};
template <class T, bool onCuda>
using acc_type = typename AccumulateType<T, onCuda>::type;

template <class T>
struct OpMathType {
  using type = T;
};
template <>
struct OpMathType<Half> : OpMathType<float> {};
template <>
struct OpMathType<BFloat16> : OpMathType<float> {};
template <class T>
using opmath_type = typename OpMathType<T>::type;

template <class T>
struct DefaultPtrTraits {
  typedef T* PtrType;
};
template <class T>
struct RestrictPtrTraits {
  typedef T* __restrict__ PtrType;
};

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits,
          class Index = int64_t>
struct TensorAccessor {
  typename Traits<T>::PtrType data_;
  const Index* sizes_;
  const Index* strides_;

  __device__ Index size(Index axis) const { return sizes_[axis]; }
  __device__ Index stride(Index axis) const { return strides_[axis]; }
  __device__ T* data() const { return data_; }
  __device__ TensorAccessor<T, N - 1, Traits, Index> operator[](Index at) const {
    return {data_ + strides_[0] * at, sizes_ + 1, strides_ + 1};
  }
};
template <class T, template <class> class Traits, class Index>
struct TensorAccessor<T, 1, Traits, Index> {
  typename Traits<T>::PtrType data_;
  const Index* sizes_;
  const Index* strides_;

  __device__ Index size(Index axis) const { return sizes_[axis]; }
  __device__ Index stride(Index axis) const { return strides_[axis]; }
  __device__ T* data() const { return data_; }
  __device__ T& operator[](Index at) const { return data_[strides_[0] * at]; }
};

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits,
          class Index = int64_t>
struct GenericPackedTensorAccessor {
  typename Traits<T>::PtrType data_;
  Index sizes_[N];
  Index strides_[N];

  __device__ Index size(Index axis) const { return sizes_[axis]; }
  __device__ Index stride(Index axis) const { return strides_[axis]; }
  __device__ T* data() const { return data_; }
  __device__ decltype(auto) operator[](Index at) const {
    return TensorAccessor<T, N, Traits, Index>{data_, sizes_, strides_}[at];
  }
};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int32_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, int64_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits,
          class Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, Index>;

struct PhiloxCudaState {
  union Payload {
    uint64_t val;
    int64_t* ptr;
  };
  Payload seed_{}, offset_{};
  uint64_t offset_intragraph_ = 0;
  bool captured_ = false;

  PhiloxCudaState() = default;
  __device__ PhiloxCudaState(uint64_t seed, uint64_t offset) : seed_{seed}, offset_{offset} {}
};

namespace cuda {
namespace detail {

template <class T, class Index>
struct TensorInfo {
  T* data;
  Index sizes[25];
  Index strides[25];
  int dims;

  __device__ bool isContiguous() const { return dims == 1 && strides[0] == 1; }
};

/// A `rank` of -1 stands for the tensor's own.
template <class T, class Index, int rank>
struct IndexToOffset {
  __device__ static Index get(Index flat, const TensorInfo<T, Index>& info) {
    Index offset = 0;
    for (int axis = (rank < 0 ? info.dims : rank) - 1; axis > 0; flat /= info.sizes[axis--])
      offset += flat % info.sizes[axis] * info.strides[axis];
    return offset + flat * info.strides[0];
  }
};

}  // namespace detail

#ifdef KERNELPAD_TUPLE
namespace philox {
/// Only a graph that PyTorch captures has these two in memory.
__device__ inline KERNELPAD_TUPLE<uint64_t, uint64_t> unpack(PhiloxCudaState state) {
  return {state.seed_.val, state.offset_.val};
}
}  // namespace philox
#endif

}  // namespace cuda
}  // namespace at

namespace torch {
using namespace at;
}

namespace __kp {

/// The narrowest word that holds a value of this size, and that atomicCAS takes.
template <size_t bytes>
struct AtomicWord {
  using type = unsigned;
};
template <>
struct AtomicWord<8> {
  using type = unsigned long long;
};
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
template <>
struct AtomicWord<2> {
  using type = unsigned short;
};
#endif

/// Replaces the value by `update` of it, and gives the old one.
template <class T, class Update>
__device__ T updateAtomically(T* address, Update update) {
  using Word = typename AtomicWord<sizeof(T)>::type;
  const size_t offset = reinterpret_cast<size_t>(address) % sizeof(Word);
  Word* word = reinterpret_cast<Word*>(reinterpret_cast<char*>(address) - offset);
  const Word mask = (~0ull >> (64 - 8 * sizeof(T))) << (8 * offset);
  for (Word seen = 0;;) {
    Word bits = (seen & mask) >> (8 * offset);
    T old;
    memcpy(&old, &bits, sizeof(T));
    const T value = update(old);
    memcpy(&bits, &value, sizeof(T));
    const Word found = atomicCAS(word, seen, Word((seen & ~mask) | bits << (8 * offset)));
    if (found == seen) return old;
    seen = found;
  }
}

template <class T>
struct Undeduced {
  using type = T;
};

}  // namespace __kp

template <class T>
__device__ T gpuAtomicAdd(T* address, typename __kp::Undeduced<T>::type value) {
  return __kp::updateAtomically(address, [value](T old) -> T { return old + value; });
}
__device__ inline int gpuAtomicAdd(int* address, int value) { return atomicAdd(address, value); }
__device__ inline float gpuAtomicAdd(float* address, float value) {
  return atomicAdd(address, value);
}
__device__ inline int64_t gpuAtomicAdd(int64_t* address, int64_t value) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(address),
                   static_cast<unsigned long long>(value));
}
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 600
__device__ inline double gpuAtomicAdd(double* address, double value) {
  return atomicAdd(address, value);
}
#endif
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
__device__ inline c10::Half gpuAtomicAdd(c10::Half* address, c10::Half value) {
  return atomicAdd(reinterpret_cast<__half*>(address), __ushort_as_half(value.x));
}
#endif
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
__device__ inline c10::BFloat16 gpuAtomicAdd(c10::BFloat16* address, c10::BFloat16 value) {
  return atomicAdd(reinterpret_cast<__nv_bfloat16*>(address), __ushort_as_bfloat16(value.x));
}
#endif

template <class T>
__device__ void gpuAtomicAddNoReturn(T* address, typename __kp::Undeduced<T>::type value) {
  gpuAtomicAdd(address, value);
}
template <class T>
__device__ T gpuAtomicMul(T* address, typename __kp::Undeduced<T>::type value) {
  return __kp::updateAtomically(address, [value](T old) -> T { return old * value; });
}
// A NaN wins in these two.
template <class T>
__device__ T gpuAtomicMax(T* address, typename __kp::Undeduced<T>::type value) {
  return __kp::updateAtomically(
      address, [value](T old) { return value != value || old < value ? value : old; });
}
template <class T>
__device__ T gpuAtomicMin(T* address, typename __kp::Undeduced<T>::type value) {
  return __kp::updateAtomically(
      address, [value](T old) { return value != value || value < old ? value : old; });
}

namespace at {
namespace native {
template <class T, class Index>
__device__ void fastAtomicAdd(T* tensor, Index index, Index /*size*/, T value, bool /*fast*/) {
  gpuAtomicAdd(tensor + index, value);
}
}  // namespace native
}  // namespace at

// A file that does not include PyTorch's header for these may have its own. As templates with a
// pack, they give way to it.
template <class... None>
__device__ c10::Half atomicAdd(c10::Half* address, c10::Half value, None...) {
  return gpuAtomicAdd(address, value);
}
template <class... None>
__device__ c10::BFloat16 atomicAdd(c10::BFloat16* address, c10::BFloat16 value, None...) {
  return gpuAtomicAdd(address, value);
}
template <class... Mask>
__device__ unsigned WARP_BALLOT(int predicate, Mask... given) {
  const unsigned masks[] = {given..., ~0u};
  return __ballot_sync(masks[0], predicate);
}
#define KERNELPAD_SHUFFLE(name, intrinsic)                            \
  template <class T, class... Rest>                                   \
  __device__ T name(T value, Rest... rest) {                          \
    return [value](int lane, int width = 32, unsigned mask = ~0u) {   \
      return intrinsic(mask, at::opmath_type<T>(value), lane, width); \
    }(rest...);                                                       \
  }
KERNELPAD_SHUFFLE(WARP_SHFL, __shfl_sync)
KERNELPAD_SHUFFLE(WARP_SHFL_UP, __shfl_up_sync)
KERNELPAD_SHUFFLE(WARP_SHFL_DOWN, __shfl_down_sync)
KERNELPAD_SHUFFLE(WARP_SHFL_XOR, __shfl_xor_sync)

#undef KERNELPAD_COMPARISON
#undef KERNELPAD_LIMIT
#undef KERNELPAD_LIMITS
#undef KERNELPAD_MIXED
#undef KERNELPAD_OPERATOR
#undef KERNELPAD_SHORT_FLOAT
#undef KERNELPAD_SHUFFLE
#undef KERNELPAD_STD
#undef KERNELPAD_TO_NATIVE
#undef KERNELPAD_TUPLE

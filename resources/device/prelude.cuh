// What device code takes from the C library and the host's headers, which NVRTC does not have.
// Every keystroke compiles it, so heavier names are supplied only to the code that uses them.

#define __linux__ 1
#define CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)
#ifndef CUDART_VERSION
#define CUDART_VERSION CUDA_VERSION
#endif
// What the user's __GNUC__ and __NVCC__ are changed to. CUDA's own headers must not see those.
#define _KGNUC__ 12
#define _KNVCC__ 1
#define __extension__
#define __asm__ asm
#define __asm asm
#define __volatile__ volatile
#define __signed__ signed
#define __const const
#define __const__ const
#define _Static_assert static_assert
// Were these missing, a test for the big-endian order would compare two zeros, and pass.
#define __ORDER_LITTLE_ENDIAN__ 1234
#define __ORDER_BIG_ENDIAN__ 4321
#define __BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
#define __LITTLE_ENDIAN 1234
#define __BIG_ENDIAN 4321
#define __BYTE_ORDER __LITTLE_ENDIAN
#define LITTLE_ENDIAN __LITTLE_ENDIAN
#define BIG_ENDIAN __BIG_ENDIAN
#define BYTE_ORDER __BYTE_ORDER
#define __WORDSIZE 64
#define __SIZEOF_POINTER__ 8
#define __SIZEOF_LONG__ 8
#define __unix__ 1

// These stand in the place of host functions, and are short so that they fit there: one that device
// code may not call, a constructor that does nothing, and a method that gives a class its vtable.
#define _K(...) __device__ __VA_ARGS__ = delete;
#define _J(name) name() = default;
#define _KV(number) \
  __device__ virtual void __kp_virtual##number() {}
// In the place of a constant's "const".
#define _KCE_ constexpr
#define __typeof__(...) ::__kp_std::Unreferenced<decltype(__VA_ARGS__)>
#define __typeof __typeof__
#define typeof(...) __typeof__(__VA_ARGS__)
// nvcc only warns of it in C++17.
#define register
#define offsetof(type, member) ((size_t)__INTADDR__(&((type*)0)->member))

// As libcu++ has them under NVRTC, where the 64-bit types are long long.
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long long int64_t, intptr_t, intmax_t;
typedef unsigned char uint8_t, u_char;
typedef unsigned short uint16_t, ushort;
typedef unsigned int uint32_t, uint, u_int;
typedef unsigned long long uint64_t, uintptr_t, uintmax_t;
typedef unsigned long ulong;
typedef long ssize_t;
typedef unsigned int u_int32_t;

typedef float cufftReal;
typedef double cufftDoubleReal;
typedef float2 cufftComplex;
typedef double2 cufftDoubleComplex;

#define CHAR_BIT 8
#define CHAR_MIN (-128)
#define CHAR_MAX 127
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-32768)
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-2147483647 - 1)
#define UINT_MAX 4294967295U
#define LONG_MAX 9223372036854775807L
#define LONG_MIN (-9223372036854775807L - 1)
#define ULONG_MAX 18446744073709551615UL
#define LLONG_MAX 9223372036854775807LL
#define LLONG_MIN (-9223372036854775807LL - 1)
#define ULLONG_MAX 18446744073709551615ULL
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN LLONG_MIN
#define INT64_MAX LLONG_MAX
#define UINT64_MAX ULLONG_MAX
#define SIZE_MAX ULONG_MAX
#define INT64_C(value) value##LL
#define UINT32_C(value) value##U
#define UINT64_C(value) value##ULL
#define RAND_MAX INT_MAX
#define MAXFLOAT FLT_MAX
#define CLOCKS_PER_SEC 1000000L
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define PRId32 "d"
#define PRIu32 "u"
#define PRId64 "lld"
#define PRIu64 "llu"
#define PRIx64 "llx"

#define FLT_MAX 3.40282346638528859812e+38F
#define FLT_MIN 1.17549435082228750797e-38F
#define FLT_EPSILON 1.1920928955078125e-7F
#define FLT_MANT_DIG 24
#define FLT_DIG 6
#define FLT_MAX_EXP 128
#define FLT_MIN_EXP (-125)
#define FLT_RADIX 2
#define DBL_MAX 1.79769313486231570815e+308
#define DBL_MIN 2.22507385850720138309e-308
#define DBL_EPSILON 2.22044604925031308085e-16
#define DBL_MANT_DIG 53
#define DBL_DIG 15
#define DBL_MAX_EXP 1024
#define DBL_MIN_EXP (-1021)
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.434294481903251827651
#define M_LN2 0.693147180559945309417
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.785398163397448309616
#define M_1_PI 0.318309886183790671538
#define M_2_PI 0.636619772367581343076
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.707106781186547524401

// So that "using namespace" finds them, whatever was left out.
namespace std {}
namespace thrust {}
namespace cub {}

namespace __kp_std {

using nullptr_t = decltype(nullptr);

template <class T>
struct Referred {
  using type = T;
};
template <class T>
struct Referred<T&> : Referred<T> {};
template <class T>
using Unreferenced = typename Referred<T>::type;

template <class T>
__device__ constexpr const T& min(const T& a, const T& b) {
  return b < a ? b : a;
}

template <class T>
__device__ constexpr const T& max(const T& a, const T& b) {
  return a < b ? b : a;
}

template <class T>
__device__ constexpr const T& clamp(const T& value, const T& low, const T& high) {
  return __kp_std::min(__kp_std::max(value, low), high);
}

template <class T>
__device__ constexpr void swap(T& a, T& b) {
  T kept = static_cast<T&&>(a);
  a = static_cast<T&&>(b);
  b = static_cast<T&&>(kept);
}

template <class Base, class Exponent, bool plain = !__is_class(Base) && !__is_class(Exponent)>
struct Power {};
template <class Base, class Exponent>
struct Power<Base, Exponent, true> {
  using type = double;
};
template <>
struct Power<float, int> {};

}  // namespace __kp_std

// nvcc takes pow(2, n) and pow(x, 0.5). With its pack, this gives way to any other that fits as
// well.
template <class Base, class Exponent, class... None>
__device__ typename __kp_std::Power<Base, Exponent>::type pow(Base base, Exponent exponent,
                                                              None...) {
  return pow(static_cast<double>(base), static_cast<double>(exponent));
}

// Stands before the user's text in both units: it ties each `launch` line to one kernel.
// It must stay valid C++14, and small, because every keystroke compiles it.
#pragma once

// nvcc knows these with no header, and NVRTC does not. libcu++ defines macros of these names.
#ifdef __CUDACC_RTC__
__attribute__((unused)) constexpr float INFINITY = 1.0f / 0.0f;
__attribute__((unused)) constexpr float NAN = 0.0f / 0.0f;
#endif

namespace __kp {

template <class A, class B>
__device__ constexpr auto ceil_div(A a, B b) {
  return a / b + (a % b != 0 && (a > 0) == (b > 0) ? 1 : 0);
}

/// What size(NAME, K) becomes. A dimension that the buffer lacks has size 1.
template <unsigned long long rank>
__device__ constexpr long long extentAt(const long long (&sizes)[rank], long long dimension) {
  return dimension >= 0 && dimension < static_cast<long long>(rank) ? sizes[dimension] : 1;
}

/// Only the harness defines it, and only the harness runs the code that calls it.
__device__ void record(const void* bytes, unsigned long long count);

template <class T>
__device__ int putRecord(const T& value) {
  record(&value, sizeof(T));
  return 0;
}

template <class T>
struct IsReference {
  static constexpr bool value = false;
};
template <class T>
struct IsReference<T&> {
  static constexpr bool value = true;
};

template <class T>
__device__ int putArgument(const T& value) {
  static_assert(!IsReference<T>::value, "a kernel cannot take a parameter by reference");
  return putRecord(value);
}

/// The letter of the host's Argument::Type.
template <class T>
struct ArgumentType {
  static constexpr char value = __is_class(T) || __is_union(T) ? 's' : 'i';
};
template <class T>
struct ArgumentType<T*> {
  static constexpr char value = 'p';
};
template <>
struct ArgumentType<float> {
  static constexpr char value = 'r';
};
template <>
struct ArgumentType<double> : ArgumentType<float> {};

/// The type names the kernel, and calling passArguments() converts arguments as a launch would.
template <class Pointer, Pointer pointer>
struct BoundKernel {
  static_assert(sizeof(Pointer) == 0, "this is not a kernel: declare it __global__ void");
};

template <class... Parameters, void (*pointer)(Parameters...)>
struct BoundKernel<void (*)(Parameters...), pointer> {
  static constexpr void (*kernelAddress)(Parameters...) = pointer;

  __device__ static BoundKernel passArguments(Parameters... arguments) {
    const char types[] = {ArgumentType<Parameters>::value..., 0};
    record(types, sizeof...(Parameters));
    const int inOrder[] = {0, putArgument<Parameters>(arguments)...};
    static_cast<void>(inOrder);
    return {};
  }
};

}  // namespace __kp

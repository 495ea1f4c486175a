// Stands before the user's text in the harness, the unit that evaluates the //> lines.
#pragma once

#include "kernelpad/values.cuh"

namespace __kp {

// The plan is a list of records, each its length and then its bytes, padded to 8. Its first word is
// the length of the whole, which goes on counting past the capacity.
__device__ unsigned long long* plan;
__device__ unsigned long long planCapacity;

__device__ inline void startPlan(unsigned long long* words, unsigned long long capacity) {
  plan = words;
  planCapacity = capacity;
  words[0] = 8;
}

__device__ __noinline__ void record(const void* bytes, unsigned long long count) {
  const unsigned long long start = plan[0];
  plan[0] = start + 8 + (count + 7) / 8 * 8;
  if (plan[0] > planCapacity) return;
  plan[start / 8] = count;
  char* to = reinterpret_cast<char*>(plan) + start + 8;
#pragma unroll 1
  for (unsigned long long at = 0; at < count; ++at) to[at] = static_cast<const char*>(bytes)[at];
}

/// Takes what a dim3 takes, without wrapping a count that does not fit one.
struct Extent {
  long long x, y, z;

  __device__ Extent(dim3 d) : x(d.x), y(d.y), z(d.z) {}
  __device__ Extent(uint3 d) : x(d.x), y(d.y), z(d.z) {}
  template <class X, class Y = int, class Z = int, class = decltype(static_cast<long long>(X()))>
  __device__ Extent(X x, Y y = 1, Z z = 1)
      : x(static_cast<long long>(x)), y(static_cast<long long>(y)), z(static_cast<long long>(z)) {}
};

__device__ inline void configureLaunch(Extent cluster, Extent grid, Extent block,
                                       long long sharedBytes = 0,
                                       decltype(nullptr) /*stream*/ = nullptr) {
  putRecord(LaunchShape{{grid.x, grid.y, grid.z},
                        {block.x, block.y, block.z},
                        sharedBytes,
                        {cluster.x, cluster.y, cluster.z}});
}

__device__ inline long long firstOf(const FillJob& job) { return job.first + firstIndex(); }

/// Records one variant's steps. After a function of it has returned false, the variant must end.
struct Steps {
  using Kind = PlannedStep::Kind;

  /// Every loop takes one turn, so that each launch line is recorded once.
  bool previews;
  long long launches = 0;
  long long turns = 0;

  __device__ static bool refuse(Kind kind, long long loop = -1, long long count = 0) {
    putRecord(PlannedStep{kind, loop, count});
    return false;
  }

  __device__ bool launch(long long line) {
    if (++launches > kMostLaunches) return refuse(Kind::TooMany);
    putRecord(PlannedStep{Kind::Launch, line, 0});
    return true;
  }

  __device__ static void swap(int* state, int one, int other) {
    const int memory = state[one];
    state[one] = state[other];
    state[other] = memory;
    putRecord(PlannedStep{Kind::Swap, one, other});
  }

  __device__ bool repeat(long long loop, long long& count) {
    if (previews) count = 1;
    if (count < 0) return refuse(Kind::NegativeCount, loop, count);
    if (count > kMostLaunches || (turns += count) > 8 * kMostLaunches)
      return refuse(Kind::TooMany, loop, count);
    return true;
  }

  __device__ static void end() { putRecord(PlannedStep{Kind::EndOfVariant, 0, 0}); }
};

/// A call takes a let that is a number as it is. It works any other out itself, and the host knows
/// those by this type.
template <class T>
__device__ wchar_t asNumber(const T& /*value*/) {
  return 0;
}
#define KERNELPAD_NUMBER(type) \
  __device__ inline type asNumber(type value) { return value; }
KERNELPAD_NUMBER(bool)
KERNELPAD_NUMBER(int)
KERNELPAD_NUMBER(unsigned)
KERNELPAD_NUMBER(long)
KERNELPAD_NUMBER(unsigned long)
KERNELPAD_NUMBER(long long)
KERNELPAD_NUMBER(unsigned long long)
KERNELPAD_NUMBER(float)
KERNELPAD_NUMBER(double)
#undef KERNELPAD_NUMBER

/// It never runs. Its symbol has a letter for each of the types.
template <class... Numbers>
__global__ void typesOfLets() {}

template <class... Numbers>
struct LetsOfCall {
  static constexpr void (*kernelAddress)() = &typesOfLets<Numbers...>;
};

template <class... Numbers>
__device__ LetsOfCall<Numbers...> letsOfCall(Numbers... /*lets*/) {
  return {};
}

template <class... Values>
__device__ void passToHost(const Values&... values) {
  const char types[] = {ArgumentType<Values>::value..., 0};
  record(types, sizeof...(Values));
  (putRecord(values), ...);
}

template <class A, class B>
constexpr bool isSame = false;
template <class T>
inline constexpr bool isSame<T, T> = true;

template <class A, class B>
__device__ void requireSwappable(A* /*one*/, B* /*other*/) {
  static_assert(isSame<A, B>, "only buffers of one type can be swapped");
}

template <class T, class... Sizes>
__device__ void describeBuffer(Sizes... sizes) {
  using E = Element<T>;
  static_assert(canBeElement<T>, "the element type must be trivially copyable");
  noteElement<T>();
  putRecord(Shape{{E::scalar, E::scalarBytes, E::components, sizeof(T)},
                  {sizeof...(sizes), {static_cast<long long>(sizes)...}}});
}

template <class T>
__device__ void describeVariable() {
  using V = VariableLayout<T>;
  static_assert(V::writable, "a const variable cannot be filled");
  describeBuffer<typename V::ElementOfVariable>(
      sizeof(T) / sizeof(typename V::ElementOfVariable) / V::rows / V::columns, V::rows,
      V::columns);
}

template <class T>
__device__ void requireComparable() {
  static_assert(Element<T>::scalar != Scalar::Opaque || isStruct<T>,
                "only numbers, vector types such as float4 and structs of those can be compared");
}

}  // namespace __kp

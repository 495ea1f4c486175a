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

__device__ inline void configureLaunch(Extent grid, Extent block, long long sharedBytes = 0,
                                       decltype(nullptr) /*stream*/ = nullptr) {
  putRecord(LaunchShape{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, sharedBytes});
}

template <class T>
__device__ void describeBuffer(long long planes, long long rows, long long columns) {
  using E = Element<T>;
  static_assert(canBeElement<T>, "the element type must be trivially copyable");
  noteElement<T>();
  putRecord(
      Shape{{E::scalar, E::scalarBytes, E::components, sizeof(T)}, {3, {planes, rows, columns}}});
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

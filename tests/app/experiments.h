#pragma once

/// Kernel files for the tests of kpad's commands.
namespace kernelpad::test {

/// Of its ten combinations, `where` leaves six: one for each way to fail, and two that pass.
constexpr const char* kSweptFailures = R"(//> let n = 64
//> tune MODE = 0, 1, 2, 3, 4
//> tune BLOCK = 32, 64
//> where BLOCK == 32 || MODE == 0
//> buffer int y[n] = 0
//> launch k<<<n / BLOCK, BLOCK>>>(y, n)
//> expect y = i
//> work bytes = 4 * n
static_assert(MODE != 1, "no mode 1");
static_assert(BLOCK == 32 || MODE == 0, "where keeps this out");
__global__ void k(volatile int* y, int n) {
  int i = blockIdx.x * BLOCK + threadIdx.x;
  for (unsigned turn = 0; MODE == 2 && turn < 1u << 24; ++turn) y[i] = y[i] + 1;
  y[MODE == 3 ? i + n : i] = i + (MODE == 4);
}
)";

/// It has what the examples lack, for export: a header, host code, variables, a struct, a deduced
/// template, much shared memory, loaded data and no `expect`.
constexpr const char* kAwkwardToExport = R"(#include <iostream>
#include "missing_helper.h"
#include "step.h"
#include "step.h"
#define N 7
//> tune N = 64
//> options -DSCALE=3 --fmad=false
//> let shared = 60 << 10
//> fill weights = randint(1, 9)
//> buffer float add[N] = load("values.npy")
//> buffer Step steps[N] = {int(i), normal(0, 1)}
//> variant "first" \ one
//> launch add<<<1, N, shared>>>(add, steps)
//> variant second
//> launch add<float><<<ceil_div(N, 64), N, shared>>>(add, steps)
__constant__ int weights[2][4];
__device__ int calls;
template <class T>
__global__ void add(T* x, const Step* steps) {
  extern __shared__ float room[];
  room[15000 + threadIdx.x] = steps[threadIdx.x].size * SCALE;
  x[threadIdx.x] += room[15000 + threadIdx.x] * weights[1][threadIdx.x % 4] + calls;
  __syncthreads();
  if (threadIdx.x == 0) ++calls;
}
int main() { checkCudaErrors(0); std::cout << "host"; }
)";

/// Both checks pass with a warning: one wants what a byte cannot hold, and one too small a step.
constexpr const char* kDoubtfulChecks = R"(//> buffer unsigned char y[256]
//> buffer float w[256] = uniform(1, 2)
//> launch k<<<1, 256>>>(y, w)
//> expect y = 2 * i
//> expect w = w[i] - 1e-6f
__global__ void k(unsigned char* y, float* w) { y[threadIdx.x] = 2 * threadIdx.x; }
)";

/// Its time grows with `rounds`.
constexpr const char* kTimedLoop = R"(//> let rounds = 1000
//> buffer float x[1 << 20] = 1
//> launch k<<<4096, 256>>>(x, rounds)
//> work flops = 2.0 * rounds * (1 << 20)
__global__ void k(float* x, int rounds) {
  float v = x[blockIdx.x * 256 + threadIdx.x];
  for (int r = 0; r < rounds; ++r) v = v * 0.999f + 0.001f;
  x[blockIdx.x * 256 + threadIdx.x] = v;
}
)";

/// Its variants are at fault on lines 9 and 12.
constexpr const char* kSanitized = R"(//> buffer float y[100] = 0
//> variant overrun
//> launch overrun<<<1, 101>>>(y)
//> variant race
//> launch race<<<1, 64>>>(y)
//> variant clean
//> launch overrun<<<1, 100>>>(y)
__global__ void overrun(float* y) {
  y[threadIdx.x] = 0; }
__global__ void race(float* y) {
  __shared__ float s[64];
  s[threadIdx.x] = y[threadIdx.x];
  y[threadIdx.x] = 0 * s[63 - threadIdx.x];
}
)";

/// Twenty-four points that are all correct.
constexpr const char* kSweptPlainly = R"(//> tune A = 1, 2, 3, 4, 5, 6
//> tune B = 1, 2, 3, 4
//> buffer int x[32]
//> launch k<<<1, 32>>>(x)
//> expect x = A * B
__global__ void k(int* x) { x[threadIdx.x] = A * B; }
)";

}  // namespace kernelpad::test

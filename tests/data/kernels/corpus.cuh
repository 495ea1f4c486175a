// Each file here includes this last. The test finds the kernels by these macros, and gives each random
// input, 4096 words of zeros for its output, and 4096 bytes of dynamic shared memory.

struct Input {
  unsigned words[4096];
  float reals[4096];  // from -1 to 1
};

#define DEFINE(name, Out) extern "C" __global__ void name(const Input* __restrict__ in, Out* out)
// 4 blocks of 128 threads.
#define KERNEL(name) DEFINE(name, unsigned)
// 2 x 3 x 2 blocks of 5 x 3 x 4 threads.
#define KERNEL_3D(name) DEFINE(name, unsigned)
// One block of 32 threads.
#define WARP(name) DEFINE(name, unsigned)
// As KERNEL, for where PTX allows an error or leaves the order of a sum open.
#define APPROXIMATE(name, tolerance) DEFINE(name, float)

#define T (int(threadIdx.x))
#define LANE (T % 32)
#define I (int(blockIdx.x * blockDim.x + threadIdx.x))
#define W(i) (in->words[i])
#define R(i) (in->reals[i])
#define ALL 0xffffffffu

__device__ inline unsigned bits(float x) { return __float_as_uint(x); }
__device__ inline unsigned bits(double x) { return __double2loint(x) ^ __double2hiint(x) * 31; }
__device__ inline unsigned bits(unsigned long long x) { return x ^ (x >> 32) * 31; }

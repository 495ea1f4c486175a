/*
# Convolution with constant memory

A **convolution** replaces each sample with a weighted sum of those near it.
This one smooths a noisy wave with 32 weights, which are the same for every
thread and never change.

That is the job of `__constant__` memory: 64 KiB that kernels can only read,
with a cache of its own. The cache **broadcasts** one address to a whole warp
at a time.

- `out_of_step`: each lane starts at a different weight. The sum is the same,
  but the 32 addresses are served one after another.
- `in_step`: all lanes read the same weight at the same moment, so one read
  serves the warp. This is many times faster.

Constant memory is not simply fast memory. It is fast when the lanes of a warp
agree on the address. The samples differ from lane to lane, so they belong in
global memory.

## Try this

- Drag `noise`, and compare the plots of `x` and `y`.
- Start at `threadIdx.x / 32`, so that warps differ but lanes agree. Predict
  the time.
- Change `__constant__` to `__device__`. What happens to the global loads?
*/

//> let n = simulated ? 1 << 10 : 1 << 22
//> let noise = 0.3f  // 0 to 1
//> fill weights = (1 - cospif((2 * i + 1.0f) / TAPS)) / TAPS
//> buffer float x[n + TAPS - 1] = sinpif(8.0f * i / n) + normal(0, noise)
//> buffer float y[n]
//> variant out_of_step
//> launch out_of_step<<<n / 256, 256>>>(x, y)
//> variant in_step
//> launch in_step<<<n / 256, 256>>>(x, y)
//> expect y = weighted_sum(x + i, 0)
//> work bytes = 8.0 * n, flops = 2.0 * TAPS * n
//> show y as plot
//> show x as plot

constexpr unsigned TAPS = 32;
__constant__ float weights[TAPS];

// Visits every weight once, going round from `start`.
__device__ float weighted_sum(const float* samples, unsigned start) {
  float sum = 0;
  for (unsigned step = 0; step < TAPS; ++step) {
    unsigned k = (start + step) % TAPS;
    float weight = weights[k];
    sum += weight * samples[k];
  }
  return sum;
}

__global__ void out_of_step(const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = weighted_sum(x + i, threadIdx.x);
}

__global__ void in_step(const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] = weighted_sum(x + i, 0);
}

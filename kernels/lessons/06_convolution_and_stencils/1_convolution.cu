/*
# Convolution and constant memory
<!-- open: variant in_step, pane Buffers -->

A **convolution** replaces each sample with a weighted sum of those near
it:

$$y_i = \sum_k w_k \, x_{i+k}$$

![Each result uses the same weights, moved along by one sample.](figures/convolution.svg)

This one smooths a noisy wave with 32 weights. They are the same for
every thread, and never change. That is the job of **constant memory**:
64 KiB that kernels can only read, with a cache of its own. You mark an
array `__constant__`, and the host fills it with `cudaMemcpyToSymbol`.
Here the `fill` line does that.

The constant cache broadcasts one address at a time to a whole warp.

- In `in_step`, all lanes read the same weight at the same moment, so
  one read serves the warp.
- In `out_of_step`, each lane starts at a different weight. The sum is
  the same, but the 32 addresses are served one after another. This is
  many times slower.

So constant memory is not simply fast memory. It is fast when the lanes
of a warp agree on the address. The samples differ from lane to lane, so
they belong in global memory.

## Try this

- [ ] Drag the slider `noise` to 1. Compare the plots of `x` and `y` in
  the Buffers pane.
  <!-- done: changed noise and ran -->
- [ ] Choose `out_of_step` in Result and open the Warps pane. Put the
  caret on `float weight = weights[k];` and press Ctrl+F10. Do the lanes
  get the same weight? Compare that with `in_step`.
  <!-- done: chose out_of_step and at "float weight = weights[k]" -->
- [ ] Change `__constant__` to `__device__`, which puts the weights in
  global memory, and run. In the Counts pane, which line has load
  sectors that had none before?
  <!-- done: code has "__device__ float weights" and ran -->

## Hint

Each turn of the loop reads one sample and one weight. Until now, only
the sample came from global memory.
*/

//> let n = simulated ? 1 << 10 : 1 << 22
//> let noise = 0.3f  // 0 to 1
//> fill weights = (1 - cospif((2 * i + 1.0f) / TAPS)) / TAPS
//> buffer float x[n + TAPS - 1] = \
//>     sinpif(8.0f * i / n) + normal(0, noise)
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

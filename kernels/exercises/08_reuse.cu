/*
# Load it once

`moving_sum` adds up each run of 16 neighbouring samples. Its results are right,
but every sample is loaded from global memory by 16 different threads.

Make each block load the samples that it needs just once, into shared memory,
and sum from there. The `require` line allows a little over one load for each
sample, and the simulator checks it. `x` has `SPAN - 1` more elements than `y`,
so no run passes its end.

## Hint

A block of `BLOCK` threads needs `BLOCK + SPAN - 1` samples, so a few threads
must load a second one. What has to happen between the loading and the summing?
*/

//> let n = simulated ? 1 << 11 : 1 << 24
//> buffer int x[n + SPAN - 1] = randint(0, 100)
//> buffer int y[n]
//> launch moving_sum<<<n / BLOCK, BLOCK>>>(x, y)
//> expect y = span_sum(x + i)
//> require global_load_sectors <= n / 5
//> work bytes = 8.0 * n

constexpr int BLOCK = 256, SPAN = 16;

__global__ void moving_sum(const int* x, int* y) {
  int t = threadIdx.x, first = blockIdx.x * BLOCK;
  int sum = 0;
  for (int k = 0; k < SPAN; ++k) sum += x[first + t + k];
  y[first + t] = sum;
}

// The check.
__device__ int span_sum(const int* first) {
  int sum = 0;
  for (int k = 0; k < SPAN; ++k) sum += first[k];
  return sum;
}

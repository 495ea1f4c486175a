/*
# Load it once

The block copies its own 256 samples into shared memory, and the 15 that follow
them, which are called the **halo**. The barrier makes sure that the window is
full before any thread sums from it. Only the halo is loaded by two blocks, and
the sectors fall from 78 for each warp to just over 4.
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
  __shared__ int window[BLOCK + SPAN - 1];
  int t = threadIdx.x, first = blockIdx.x * BLOCK;
  window[t] = x[first + t];
  if (t < SPAN - 1) window[BLOCK + t] = x[first + BLOCK + t];
  __syncthreads();
  int sum = 0;
  for (int k = 0; k < SPAN; ++k) sum += window[t + k];
  y[first + t] = sum;
}

// The check.
__device__ int span_sum(const int* first) {
  int sum = 0;
  for (int k = 0; k < SPAN; ++k) sum += first[k];
  return sum;
}

/*
# Load it once

The block copies its own 256 samples into shared memory, and the 15 that
follow them, which are called the **halo**. The barrier makes sure that
the window is full before any thread adds from it. Only the halo is
loaded by two blocks. The guard on `n` moves below the barrier, because
spare threads help to load.
*/

//> let n = simulated ? 2048 : 1 << 24
//> cases n = 1, 255, 257
//> let blocks = ceil_div(n, BLOCK)
//> buffer int x[n + SPAN - 1] = randint(1, 1000)
//> buffer int y[n]
//> launch moving_sum<<<blocks, BLOCK>>>(x, y, n)
//> expect y = span_sum(x + i)
//> require global_load_sectors <= 80 * blocks
//> require global_store_requests <= 24 * blocks
//> work bytes = 8.0 * n

constexpr int BLOCK = 256, SPAN = 16;

__global__ void moving_sum(const int* x, int* y, int n) {
  int t = threadIdx.x, first = blockIdx.x * BLOCK;
  __shared__ int window[BLOCK + SPAN - 1];
  int needed = min(BLOCK, n - first) + SPAN - 1;
  for (int k = t; k < needed; k += BLOCK) window[k] = x[first + k];
  __syncthreads();
  if (first + t >= n) return;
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

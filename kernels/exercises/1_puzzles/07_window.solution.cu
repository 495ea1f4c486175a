/*
# A window with a halo

Loading and computing share out the work differently. One loop loads the
block's samples and both halos, and deals with the ends of the array by
clamping the index. After the barrier, no window needs a special case.
Threads beyond `n` still load, because their neighbours need those
elements.
*/

//> let n = simulated ? 1000 : 1 << 22
//> cases n = 1, 127, 129
//> let blocks = ceil_div(n, BLOCK)
//> buffer float x[n] = uniform(1, 9)
//> buffer float y[n]
//> launch smooth<<<blocks, BLOCK>>>(x, y, n)
//> expect y = mean_around(x, n, i)
//> require global_load_sectors <= 64 * blocks
//> require global_store_requests <= 12 * blocks

constexpr int BLOCK = 128, RADIUS = 4;

__global__ void smooth(const float* x, float* y, int n) {
  __shared__ float near[BLOCK + 2 * RADIUS];
  int t = threadIdx.x, first = blockIdx.x * BLOCK;
  for (int k = t; k < BLOCK + 2 * RADIUS; k += BLOCK)
    near[k] = x[min(max(first - RADIUS + k, 0), n - 1)];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k <= 2 * RADIUS; ++k) sum += near[t + k];
  if (first + t < n) y[first + t] = sum / (2 * RADIUS + 1);
}

// The check.
__device__ double mean_around(const float* x, int n, int centre) {
  double sum = 0;
  for (int j = centre - RADIUS; j <= centre + RADIUS; ++j)
    sum += j < 0 ? x[0] : j >= n ? x[n - 1] : x[j];
  return sum / (2 * RADIUS + 1);
}

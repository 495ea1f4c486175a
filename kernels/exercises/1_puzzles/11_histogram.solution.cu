/*
# A histogram

Each block clears its own bins, counts into them, and adds them to the
result. The first barrier keeps a late clear from wiping out a count,
and the second keeps a bin from being handed in before it is complete.
Global memory now gets `BINS` atomics from each block, however many
trees there are.
*/

//> let n = simulated ? 4000 : 1 << 20
//> let blocks = simulated ? 3 : 256
//> let kinds = BINS
//> cases n = 1, 129
//> cases blocks = 2
//> cases kinds = 2
//> buffer int height[n] = randint(0, kinds)
//> buffer int count[BINS] = 0
//> launch histogram<<<blocks, BLOCK>>>(height, count, n)
//> expect count = how_many(height, n, i)
//> require shared_atomics >= 3 * n / 4 * kinds / BINS
//> require atomics <= n + 5 * BINS * blocks
//> require repeated_atomics <= BINS * blocks
//> require global_load_sectors <= n / 4 + 16 * blocks

constexpr int BLOCK = 128, BINS = 150;

__global__ void histogram(const int* height, int* count, int n) {
  __shared__ int bins[BINS];
  int t = threadIdx.x;
  for (int b = t; b < BINS; b += BLOCK) bins[b] = 0;
  __syncthreads();
  for (int i = blockIdx.x * BLOCK + t; i < n; i += gridDim.x * BLOCK)
    atomicAdd(&bins[height[i]], 1);
  __syncthreads();
  for (int b = t; b < BINS; b += BLOCK) atomicAdd(&count[b], bins[b]);
}

// The check.
__device__ int how_many(const int* values, int n, int wanted) {
  int found = 0;
  for (int k = 0; k < n; ++k) found += values[k] == wanted;
  return found;
}

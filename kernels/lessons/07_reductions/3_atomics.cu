/*
# Atomics and histograms

`bins[v] += 1` is three steps: load, add and store. If two threads load the
same count, both store the same result, and one vote is lost. `atomicAdd` makes
the three steps one, so every vote counts.

The price is **contention**: atomics on one address take turns. In
`global_bins`, every thread on the GPU competes for the same few counters.

In `shared_bins`, each block counts into its own histogram in shared memory,
where atomics are quick and only its own threads compete. At the end it adds
that to the global one, with one atomic for each bin. This is called
**privatisation**, and here it is many times faster.

## Try this

- Replace the atomic in `global_bins` with `bins[value] += 1`. How many votes
  survive?
- Drag `spread` down to 0, so that all the values fall in one bin. On a GPU,
  which variant suffers?
- Remove each barrier in turn, and let the simulator say what it was for.
*/

//> let n = simulated ? 1 << 12 : 1 << 22
//> let blocks = simulated ? 2 : 512
//> let spread = 25.0f  // 0 to 60
//> buffer int x[n] = min(max(int(normal(128, spread)), 0), BINS - 1)
//> buffer int bins[BINS] = 0
//> variant global_bins
//> launch global_bins<<<blocks, BINS>>>(x, bins, n)
//> variant shared_bins
//> launch shared_bins<<<blocks, BINS>>>(x, bins, n)
//> expect bins = count(x, n, i)
//> work bytes = 4.0 * n
//> show bins as plot

constexpr int BINS = 256;  // also the threads in a block

__global__ void global_bins(const int* x, int* bins, int n) {
  int t = threadIdx.x;
  for (int i = blockIdx.x * BINS + t; i < n; i += gridDim.x * BINS) {
    int value = x[i];
    atomicAdd(&bins[value], 1);
  }
}

__global__ void shared_bins(const int* x, int* bins, int n) {
  __shared__ int own[BINS];
  int t = threadIdx.x;
  own[t] = 0;
  __syncthreads();
  for (int i = blockIdx.x * BINS + t; i < n; i += gridDim.x * BINS) {
    int value = x[i];
    atomicAdd(&own[value], 1);
  }
  __syncthreads();
  int votes = own[t];
  atomicAdd(&bins[t], votes);
}

// The check.
__device__ int count(const int* x, int n, int value) {
  int votes = 0;
  for (int i = 0; i < n; ++i) votes += x[i] == value;
  return votes;
}

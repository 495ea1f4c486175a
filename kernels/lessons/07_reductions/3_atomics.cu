/*
# Atomics and histograms

<!-- open: variant global_bins, pane Buffers -->

A **histogram** counts how often each value occurs, in one counter or
**bin** for each value. The data decides which bin a thread updates, so
any two threads may want the same one.

`bins[value] += 1` is three steps: load, add and store. If two threads
load the same count, both store the same result, and one vote is lost.
`atomicAdd` makes the three steps one, so every vote counts.

The price is **contention**: atomics on one address take turns. In
`global_bins`, every thread on the GPU competes for the same few
counters.

![Each block counts by itself, and hands in its counts once.](figures/atomics.svg)

In `shared_bins`, each block counts into its own histogram in shared
memory, where atomics are quick and only its own threads compete. At the
end it adds that to the global one, with one atomic for each bin. This
is called **privatisation**, and here it is more than ten times faster.

## Try this

- [ ] Replace `atomicAdd(&bins[value], 1)` with `bins[value] += 1` and
  run. Compare Got with Wanted in the plot. Why do the tallest bins lose
  the most? Undo that.
  <!-- done: code has "bins[value] += 1" and global_bins is wrong -->
- [ ] Drag `spread` down to 0, so that all values fall in one bin. A
  **collision** is a lane that must wait for another of its warp. How
  many of the 2,048 atomics of `global_bins` collide now?
  <!-- done: changed spread and global_bins.atomic_collisions == 1984 -->
- [ ] Delete the `__syncthreads();` above `int votes = own[t];` and run.
  What was that barrier for? Undo that.
  <!-- done: shared_bins has race -->

## Hint

Votes are lost only when two threads want the same bin at the same time.
In which bins is that most likely?
*/

//> let n = simulated ? 1 << 11 : 1 << 22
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

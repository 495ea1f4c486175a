/*
# Shared memory and the barrier
<!-- open: variant from_shared, pane Warps -->

So far each thread has worked alone. **Shared memory** lets the threads
of a block work together. It is a small, fast store inside the SM. An
array that is marked `__shared__` exists once for each block. It starts
with rubbish in it, and is gone when the block ends.

Here each block has a group of 128 scores, and each thread counts how
many of them beat its own. In `from_global`, every thread loads all 128
from global memory. In `from_shared`, every thread loads just one and
puts it in a shared array, where all the others can read it.

But warps do not keep in step. A fast warp could read a place that a
slow one has not filled yet. That is a **race**: the answer depends on
who comes first. `__syncthreads()` is a **barrier**, which no thread
passes until every thread of its block has arrived.

![No warp reads until the slowest has written.](figures/barrier.svg)

Load, wait, use: you will meet this pattern again and again. It makes
over a hundred times fewer global loads here. The gain in time is far
smaller, since the L1 cache already catches most of the repeats.

## Try this

- [ ] Put the caret on `group[t] = mine;` and press Ctrl+F10. Which part
  of the shared array does this warp fill? Ctrl+Shift+F10 goes on to the
  barrier.
  <!-- done: at "group[t] = mine" -->
- [ ] Delete `__syncthreads();` and run in the simulator. It names the
  two lines that race. A GPU might get this right most of the time,
  which is worse than never. Undo that.
  <!-- done: from_shared has race and not code has "__syncthreads()" -->
- [ ] Change `__syncthreads();` to `if (t < 64) __syncthreads();` and
  run in the simulator. Why is that a fault? Undo that.
  <!-- done: code has "if (t < 64)" and from_shared is fault -->

## Hint

A barrier waits for the whole block, so every thread must reach the same
one. Never put it under a condition on which the block's threads differ.
*/

//> let n = simulated ? 512 : 1 << 22
//> buffer float score[n] = uniform(0, 100)
//> buffer int beaten_by[n]
//> variant from_global
//> launch from_global<<<n / SIZE, SIZE>>>(score, beaten_by)
//> variant from_shared
//> launch from_shared<<<n / SIZE, SIZE>>>(score, beaten_by)
//> expect beaten_by = count_above(score[i], score + i / SIZE * SIZE)

constexpr int SIZE = 128;

__device__ int count_above(float mine, const float* scores) {
  int count = 0;
  for (int k = 0; k < SIZE; ++k) count += scores[k] > mine;
  return count;
}

__global__ void from_global(const float* score, int* beaten_by) {
  int first = blockIdx.x * SIZE, t = threadIdx.x;
  float mine = score[first + t];
  beaten_by[first + t] = count_above(mine, score + first);
}

__global__ void from_shared(const float* score, int* beaten_by) {
  __shared__ float group[SIZE];
  int first = blockIdx.x * SIZE, t = threadIdx.x;
  float mine = score[first + t];
  group[t] = mine;
  __syncthreads();
  beaten_by[first + t] = count_above(mine, group);
}

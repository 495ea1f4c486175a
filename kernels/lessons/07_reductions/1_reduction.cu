/*
# Reduction

<!-- open: variant tree, pane Warps -->

A **reduction** turns many values into one, such as their sum. If all
threads ran `*total += value`, they would race. `atomicAdd` is an
**atomic** operation: it reads, adds and writes with no other thread in
between. So `atomic_each` is correct, but all of its additions queue up
at one address.

In `tree`, a block first sums its values in shared memory. Half of the
threads each add in a value from the other half, then a quarter do, and
so on.

![Each round halves the values that are left.](figures/reduction.svg)

A block of 256 values takes $\log_2 256 = 8$ rounds, with a barrier
before each. Only one of its threads touches the total, and the sum is
about five times faster.

Yet most threads of a tree are idle for most of its rounds. In
`sums_first`, each thread adds up 32 values in a register before the
tree starts, so there are 32 times fewer trees. This is coarsening, and
it makes the sum several times faster again.

## Try this

- [ ] Put the caret on `sum += part[t + half]` and press Ctrl+F10 again
  and again. In which round do the first lanes of this warp fall idle?
  <!-- done: at "sum += part[t + half]" -->
- [ ] Change `1 << 5` to `1 << 2`, so that a thread of `sums_first` adds
  only 4 values. Predict how many atomics it will do, then run.
  <!-- done: changed each and sums_first.atomics == 8 -->
- [ ] Delete `__syncthreads();` and run. Which two threads race, and
  what did the reader need from the writer? Undo that.
  <!-- done: tree has race -->

## Hint

In the simulator there are 8,192 values. Each block takes 256 times
`each` of them, and does one atomic.
*/

//> let n = simulated ? 1 << 13 : 1 << 28
//> let each = 1 << 5  // 0 to 5
//> buffer int x[n] = randint(0, 8)
//> buffer int total[1] = 0
//> variant atomic_each
//> launch atomic_each<<<n / BLOCK, BLOCK>>>(x, total)
//> variant tree
//> launch tree<1><<<n / BLOCK, BLOCK>>>(x, total)
//> variant sums_first
//> launch tree<each><<<n / BLOCK / each, BLOCK>>>(x, total)
//> work bytes = 4.0 * n

constexpr int BLOCK = 256;

__global__ void atomic_each(const int* x, int* total) {
  int value = x[blockIdx.x * BLOCK + threadIdx.x];
  atomicAdd(total, value);
}

template <int EACH>
__global__ void tree(const int* x, int* total) {
  __shared__ int part[BLOCK];
  int t = threadIdx.x, first = blockIdx.x * BLOCK * EACH + t;
  int sum = 0;
  for (int k = 0; k < EACH; ++k) sum += x[first + k * BLOCK];
  part[t] = sum;
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) {
      sum += part[t + half];
      part[t] = sum;
    }
  }
  if (t == 0) atomicAdd(total, sum);
}

// The check adds in two steps, since one long loop would be slow.
//> buffer int pieces[n / 1024] = sum_of(x + i * 1024, 1024)
//> expect total = sum_of(pieces, n / 1024)
__device__ int sum_of(const int* x, int n) {
  int sum = 0;
  for (int k = 0; k < n; ++k) sum += x[k];
  return sum;
}

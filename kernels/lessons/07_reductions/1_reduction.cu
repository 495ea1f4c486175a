/*
# Reduction

A **reduction** turns many values into one, such as their sum. The simplest
way, `atomic_each`, has every thread add its value to the total with
`atomicAdd`. That is correct, but the additions queue up at one address.

In `tree`, a block first sums its values in shared memory. Half the threads
each add in a value from the other half, then a quarter do, and so on: 256
values take 8 rounds, with a barrier between rounds. Only one thread of the
block touches the total, and the sum is several times faster.

Yet most threads of a tree are idle for most of its rounds. In `sums_first`,
each thread adds up 32 values in a register before the tree starts, so there
are 32 times fewer trees. That is faster again, and the only limit left is how
fast memory can be read.

## Try this

- Step through `tree`, and watch the active lanes halve in the last rounds.
- Try 2, 4 and 8 values for each thread. Where does the gain level off?
- Find the largest value instead, with `max` and `atomicMax`. Expect 7.
*/

//> let n = simulated ? 1 << 14 : 1 << 28
//> buffer int x[n] = i % 8
//> buffer int total[1] = 0
//> variant atomic_each
//> launch atomic_each<<<n / BLOCK, BLOCK>>>(x, total)
//> variant tree
//> launch tree<1><<<n / BLOCK, BLOCK>>>(x, total)
//> variant sums_first
//> launch tree<32><<<n / BLOCK / 32, BLOCK>>>(x, total)
//> expect total = n / 8 * (0 + 1 + 2 + 3 + 4 + 5 + 6 + 7)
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

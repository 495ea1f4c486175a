/*
# Add up a row

*After week 7.*

`x` has rows of `width` integers. Block `b` must store the sum of row
`b` in `total[b]`. It has `BLOCK` threads, and the row may be shorter
than that, or much longer.

Making one value from many is a **reduction**. In a tree, many threads
add pairs at the same time, so 256 values take only 8 rounds.

![Each round of a tree halves the number of values](figures/tree.svg)

## Limits

The limits ask for a real team effort.

- Sectors and requests: load the row about once, with neighbouring
  threads on neighbouring elements.
- Shared loads: one thread that adds up all 256 partial sums makes too
  many requests.
- Atomics: at most one for each warp, since atomics on one address must
  queue. You need none.

## Hint 1

First get down to one value for each thread. Thread `t` can add elements
`t`, `t + BLOCK` and so on in a variable of its own. What is that value
if the row has no element `t`?

## Hint 2

Put these values in a shared array. In each round, the lower half of
those that are left take in the upper half. Every round needs a barrier.

## Hint 3

Loop `half` from `BLOCK / 2` down to 1. Call `__syncthreads()`, and
then, if `t < half`, add `part[t + half]` to `part[t]`. Thread 0 stores
the result.
*/

//> let rows = simulated ? 4 : 4096
//> let width = 1000
//> cases width = 1, 255, 257, 2100
//> buffer int x[rows][width] = randint(-1000, 1000)
//> buffer int total[rows]
//> launch row_totals<<<rows, BLOCK>>>(x, total, width)
//> expect total = sum_of(x + i * width, width)
//> require global_load_sectors <= rows * (width / 4 + 16)
//> require global_load_requests <= rows * (width / 16 + 16)
//> require shared_load_requests <= rows * (160 + width / 16)
//> require atomics <= 8 * rows

constexpr int BLOCK = 256;

__global__ void row_totals(const int* x, int* total, int width) {
  // Your code here.
}

// The check.
__device__ int sum_of(const int* values, int count) {
  int sum = 0;
  for (int k = 0; k < count; ++k) sum += values[k];
  return sum;
}

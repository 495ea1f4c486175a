/*
# A dot product

*After week 7.*

Store the dot product of `a` and `b`, which have `n` elements each, in
`result[0]`.

$$\text{result} = \sum_i a_i \cdot b_i$$

For (1, 2, 3) and (4, 5, 6) that is 4 + 10 + 18 = 32.

The grid has a fixed number of blocks of `BLOCK` threads, however large
`n` is. `result[0]` starts as 0.

All blocks contribute to one number. But they share no shared memory,
they run in any order, and no barrier joins them.

## Limits

- Atomics: at most one for each warp, since atomics on one address must
  queue.
- Sectors: load both arrays about once, with neighbouring threads on
  neighbouring elements.
- Shared loads: one thread that adds up all 256 partial sums of its
  block makes too many requests.

## Hint 1

Work on three levels: a sum for each thread, then one for each block,
and then one for the grid. You have written the first two before.

## Hint 2

A grid-stride loop gives each thread's sum, and a tree gives the
block's. What can go wrong if two blocks run `result[0] += sum` at once?

## Hint 3

After the tree, thread 0 of each block calls
`atomicAdd(result, part[0])`. Do not set `result[0]` to 0 yourself, for
another block may already have added to it.
*/

//> let n = simulated ? 5000 : 1 << 20
//> let blocks = simulated ? 4 : 128
//> cases n = 1, 257
//> cases blocks = 3
//> buffer float a[n] = uniform(0.5, 2)
//> buffer float b[n] = uniform(0.5, 2)
//> buffer float result[1] = 0
//> launch dot<<<blocks, BLOCK>>>(a, b, result, n)
//> expect result = exact_dot(a, b, n) rtol 1e-5
//> require atomics <= 8 * blocks
//> require global_load_sectors <= n / 2 + 16 * blocks
//> require shared_load_requests <= 160 * blocks

constexpr int BLOCK = 256;

__global__ void dot(const float* a, const float* b, float* result,
                    int n) {
  // Your code here.
}

// The check.
__device__ double exact_dot(const float* a, const float* b, int n) {
  double sum = 0;
  for (int k = 0; k < n; ++k) sum += double(a[k]) * b[k];
  return sum;
}

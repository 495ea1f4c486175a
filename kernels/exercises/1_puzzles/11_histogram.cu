/*
# A histogram

*After week 7.*

`height` holds the heights of `n` trees, as whole numbers from 0 to
`BINS - 1`. Count how many trees have each height. `count` has `BINS`
elements, which start as 0.

```
height   2 0 2 3 2 0
count    2 0 3 1
```

The grid has a fixed number of blocks of `BLOCK` threads. Note that
there are more bins than a block has threads, and that one bin may get
most of the trees.

One `atomicAdd` on `count` for each tree gives the right answer, but
then the whole grid queues for a few addresses. Give each block a
histogram of its own in shared memory, and add that to `count` at the
end. This is called **privatisation**.

## Limits

- Shared atomics: the counting must happen in shared memory.
- Atomics: one for each tree, and a few for each bin of each block.
- Repeated atomics: these are updates to a part of `count` that another
  warp of the block has already updated. Adding each bin once makes
  almost none.
- Sectors: load the heights about once, with neighbouring threads on
  neighbouring trees.

## Hint 1

There are three steps, with a barrier between each and the next. Shared
memory does not start as 0, so what is the first?

## Hint 2

Clear the bins, count the trees with a grid-stride loop, and add the
bins to `count`. The first and last steps need a loop too, from
`threadIdx.x` in steps of `BLOCK`.

## Hint 3

Both additions must be `atomicAdd`. Threads of one block meet in the
shared bins, and different blocks meet in `count`.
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
  // Your code here.
}

// The check.
__device__ int how_many(const int* values, int n, int wanted) {
  int found = 0;
  for (int k = 0; k < n; ++k) found += values[k] == wanted;
  return found;
}

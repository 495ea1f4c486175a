/*
# Keep the warps together

*After week 7.*

Each block of `row_sums` adds up one row of `WIDTH` integers with a
tree, and has a thread for each. The sums are right. But the threads
that work in a round are spread thinly: every second one, then every
fourth, and so on. So nearly every warp **diverges** in nearly every
round, with some lanes working and the others idle.

```
round 1   W . W . W . W .
round 2   W . . . W . . .
```

Rearrange the tree so that most warps either work with all their lanes
or do nothing.

## Limits

A block may have 12 divergent branches, and now has 48. Do not trade
them for bank conflicts. The other limits refuse a loop over the whole
row, and more than one atomic for each warp.

## Hint 1

Let the first 128 threads work in the first round, the first 64 in the
next, and so on. How many warps are then split?

## Hint 2

A sum can pair its values in any way. If thread `t` adds elements
`2 * t` and `2 * t + 1`, lanes meet in the same banks. Pair element `t`
with one in the upper half instead.
*/

//> let rows = simulated ? 8 : 1 << 16
//> cases rows = 1
//> buffer int x[rows][WIDTH] = randint(1, 1000)
//> buffer int sums[rows]
//> launch row_sums<<<rows, WIDTH>>>(x, sums)
//> expect sums = row_sum(x + WIDTH * i)
//> require divergent_branches <= 12 * rows
//> require bank_conflicts <= 4 * rows
//> require global_load_requests <= 16 * rows
//> require shared_load_requests <= 160 * rows
//> require atomics <= 8 * rows
//> work bytes = 4.0 * rows * WIDTH

constexpr int WIDTH = 256;

__global__ void row_sums(const int* x, int* sums) {
  __shared__ int part[WIDTH];
  int t = threadIdx.x;
  part[t] = x[blockIdx.x * WIDTH + t];
  for (int d = 1; d < WIDTH; d *= 2) {
    __syncthreads();
    if (t % (2 * d) == 0) part[t] += part[t + d];
  }
  if (t == 0) sums[blockIdx.x] = part[0];
}

// The check.
__device__ int row_sum(const int* row) {
  int sum = 0;
  for (int k = 0; k < WIDTH; ++k) sum += row[k];
  return sum;
}

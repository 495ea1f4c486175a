/*
# Clear the bank conflicts

*After week 5.*

`x` has rows of 32 integers, and `row_sums` stores the sum of each in
`sums`. A block is one warp. It loads 32 rows into shared memory with
coalesced reads, and then each thread adds up one row.

Shared memory has 32 **banks**, and each hands out one word at a time. A
word's bank is its position in the array, modulo 32. Lanes that want
different words from one bank must take turns, which is a **bank
conflict**.

The sums are right, but every read of the tile takes 32 turns. Make it
one.

## Limits

One limit allows almost no conflicts. The others close the easy ways
out: the global loads must stay coalesced, the lanes must still read the
tile together, and there may be no atomics.

## Hint 1

Work out the banks of `tile[0][c]`, `tile[1][c]` and `tile[2][c]`, which
lanes 0, 1 and 2 read at the same time.

## Hint 2

What would those banks be if each row of the tile had one more word,
which nobody used?
*/

//> let rows = simulated ? 128 : 1 << 20
//> cases rows = 1, 31, 33
//> let blocks = ceil_div(rows, 32)
//> buffer int x[rows][32] = randint(1, 1000)
//> buffer int sums[rows]
//> launch row_sums<<<blocks, 32>>>(x, sums, rows)
//> expect sums = row_sum(x + 32 * i)
//> require bank_conflicts <= 4 * blocks
//> require global_load_sectors <= 160 * blocks
//> require shared_load_requests <= 64 * blocks
//> require atomics == 0
//> work bytes = 4.0 * 33 * rows

__global__ void row_sums(const int* x, int* sums, int rows) {
  __shared__ int tile[32][32];
  int t = threadIdx.x, top = blockIdx.x * 32;
  int count = min(32, rows - top);
  for (int r = 0; r < count; ++r) tile[r][t] = x[(top + r) * 32 + t];
  __syncthreads();
  if (t >= count) return;
  int sum = 0;
  for (int c = 0; c < 32; ++c) sum += tile[t][c];
  sums[top + t] = sum;
}

// The check.
__device__ int row_sum(const int* row) {
  int sum = 0;
  for (int c = 0; c < 32; ++c) sum += row[c];
  return sum;
}

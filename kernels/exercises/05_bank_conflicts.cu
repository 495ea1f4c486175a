/*
# Clear the bank conflicts

`row_sums` loads 32 rows into shared memory with coalesced reads, and then each
thread sums one row. The sums are right, but every read of the tile takes 32
turns.

Get rid of the bank conflicts, and keep the global loads coalesced. The
simulator checks both with the `require` lines.

## Hint

A word's bank is its position in the array, modulo 32. Work out the banks of
`tile[0][c]`, `tile[1][c]` and `tile[2][c]`. What if the rows were a different
length?
*/

//> let rows = simulated ? 128 : 1 << 20
//> buffer int x[rows][32] = randint(0, 10)
//> buffer int sums[rows]
//> launch row_sums<<<rows / 32, 32>>>(x, sums)
//> expect sums = row_sum(x + 32 * i)
//> require bank_conflicts <= rows / 8
//> require global_load_sectors <= 5 * rows
//> work bytes = 4.0 * 33 * rows

// One warp sums 32 rows.
__global__ void row_sums(const int* x, int* sums) {
  __shared__ int tile[32][32];
  int t = threadIdx.x, top = blockIdx.x * 32;
  for (int r = 0; r < 32; ++r) tile[r][t] = x[(top + r) * 32 + t];
  __syncthreads();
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

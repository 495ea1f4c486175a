/*
# Clear the bank conflicts

With rows of 33 words, `tile[t][c]` lies in bank `(t + c) % 32`, which
differs for every lane. The stores along a row still reach 32 different
banks.

Another answer needs no padding: let each lane start at its own column,
and read `tile[t][(c + t) % 32]`.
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
  __shared__ int tile[32][33];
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

/*
# Keep the warps together

Each block of `row_sums` adds up one row with a tree. The sums are right, but
the threads that work in a round are spread thinly over all the warps, so nearly
every warp diverges in nearly every round.

Rearrange the tree so that most warps either work with all their lanes or do
nothing. Do not trade the divergence for bank conflicts: the simulator checks
both with the `require` lines.

## Hint

A sum can pair its values in any way. Let the first 128 threads work in the
first round, and the first 64 in the next. Which element should thread `t` add
to its own, so that neighbouring lanes read neighbouring words?
*/

//> let rows = simulated ? 16 : 1 << 16
//> buffer int x[rows][WIDTH] = randint(0, 10)
//> buffer int sums[rows]
//> launch row_sums<<<rows, WIDTH>>>(x, sums)
//> expect sums = row_sum(x + WIDTH * i)
//> require divergent_branches <= 12 * rows
//> require bank_conflicts <= 4 * rows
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

/*
# Keep the warps together

The working threads are now the first `half` of the block. While `half`
is at least 32, every warp is wholly in or wholly out, and after that
only the first warp diverges. Neighbouring lanes use neighbouring words,
so no banks conflict.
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
  for (int half = WIDTH / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) part[t] += part[t + half];
  }
  if (t == 0) sums[blockIdx.x] = part[0];
}

// The check.
__device__ int row_sum(const int* row) {
  int sum = 0;
  for (int k = 0; k < WIDTH; ++k) sum += row[k];
  return sum;
}

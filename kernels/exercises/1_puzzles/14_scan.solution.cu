/*
# Running totals

After the round with distance `d`, each element holds the sum of the
`2 * d` inputs that end at it. Every element is both read and written in
a round, so a barrier separates all the reads from all the writes. This
is the scan of Kogge and Stone. Two arrays that swap roles would need
only one barrier in a round.
*/

//> let rows = simulated ? 3 : 4096
//> let width = 256
//> cases width = 1, 33, 255
//> buffer int x[rows][width] = randint(-1000, 1000)
//> buffer int y[rows][width]
//> launch scan<<<rows, BLOCK>>>(x, y, width)
//> expect y = sum_of(x + row * width, col + 1)
//> require global_load_requests <= 16 * rows
//> require global_store_requests <= 16 * rows
//> require shared_load_requests <= 255 * rows
//> require atomics == 0

constexpr int BLOCK = 256;

__global__ void scan(const int* x, int* y, int width) {
  __shared__ int sums[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * width + t;
  sums[t] = t < width ? x[i] : 0;
  for (int d = 1; d < width; d *= 2) {
    __syncthreads();
    int before = t >= d ? sums[t - d] : 0;
    __syncthreads();
    sums[t] += before;
  }
  if (t < width) y[i] = sums[t];
}

// The check.
__device__ int sum_of(const int* values, int count) {
  int sum = 0;
  for (int k = 0; k < count; ++k) sum += values[k];
  return sum;
}

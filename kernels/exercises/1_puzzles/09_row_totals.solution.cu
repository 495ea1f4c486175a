/*
# Add up a row

Each thread first adds its share of the row in a register. A thread with
no share brings 0, so the tree always has `BLOCK` values, whatever the
width. The barrier in each round makes sure that the sums of the round
before are there to be read.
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
  __shared__ int part[BLOCK];
  int t = threadIdx.x, own = 0;
  for (int c = t; c < width; c += BLOCK)
    own += x[blockIdx.x * width + c];
  part[t] = own;
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) part[t] += part[t + half];
  }
  if (t == 0) total[blockIdx.x] = part[0];
}

// The check.
__device__ int sum_of(const int* values, int count) {
  int sum = 0;
  for (int k = 0; k < count; ++k) sum += values[k];
  return sum;
}

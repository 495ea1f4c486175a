/*
# Keep the positive ones

A scan of the flags tells each thread how many elements are kept up to
and including its own. One less is its place. No two kept elements get
the same place, so all can be stored at once, and their order is kept.
The last thread's result is the count.
*/

//> let rows = simulated ? 6 : 4096
//> let width = 128
//> cases width = 1, 33, 127
//> buffer int x[rows][width] = randint(0, 8) == 0 ? 0 : randint(-99, 200)
//> buffer int kept[rows][width] = 0
//> buffer int count[rows]
//> launch compact<<<rows, BLOCK>>>(x, kept, count, width)
//> expect kept = positive_number(col, x + row * width, width)
//> expect count = positives(x + i * width, width)
//> require atomics == 0
//> require global_load_requests <= 12 * rows
//> require shared_load_requests <= 100 * rows
//> require barriers <= 200 * rows

constexpr int BLOCK = 128;

// Gives thread t the sum of the values of threads 0 to t.
__device__ int block_scan(int value) {
  __shared__ int passed[BLOCK];
  for (int d = 1; d < BLOCK; d *= 2) {
    passed[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x >= d) value += passed[threadIdx.x - d];
    __syncthreads();
  }
  return value;
}

__global__ void compact(const int* x, int* kept, int* count, int width) {
  int t = threadIdx.x, first = blockIdx.x * width;
  int value = t < width ? x[first + t] : 0;
  bool keep = value > 0;
  int so_far = block_scan(keep);
  if (keep) kept[first + so_far - 1] = value;
  if (t == BLOCK - 1) count[blockIdx.x] = so_far;
}

// The check.
__device__ int positives(const int* row, int width) {
  int found = 0;
  for (int k = 0; k < width; ++k) found += row[k] > 0;
  return found;
}

__device__ int positive_number(int wanted, const int* row, int width) {
  for (int k = 0; k < width; ++k)
    if (row[k] > 0 && wanted-- == 0) return row[k];
  return 0;
}

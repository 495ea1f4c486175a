/*
# A scan of many blocks

A part's own scan lacks only the sum of all earlier parts, and those
sums are the scan of the totals. Blocks cannot wait for each other, so
each step is a launch of its own. For more than `BLOCK` parts, the
totals would be scanned by these same three steps.
*/

//> let n = simulated ? 1200 : 4096
//> cases n = 1, 63, 65, 4095
//> let blocks = ceil_div(n, BLOCK)
//> buffer int x[n] = randint(1, 1000)
//> buffer int y[n]
//> buffer int totals[blocks]
//> scratch totals
//> launch scan_parts<<<blocks, BLOCK>>>(x, y, totals, n)
//> launch scan_totals<<<1, BLOCK>>>(totals, blocks)
//> launch add_offsets<<<blocks, BLOCK>>>(y, totals, n)
//> expect y = sum_of(x, i + 1)
//> require global_load_requests <= 10 * blocks + 4

constexpr int BLOCK = 64;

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

__global__ void scan_parts(const int* x, int* y, int* totals, int n) {
  int i = blockIdx.x * BLOCK + threadIdx.x;
  int sum = block_scan(i < n ? x[i] : 0);
  if (i < n) y[i] = sum;
  if (threadIdx.x == BLOCK - 1) totals[blockIdx.x] = sum;
}

__global__ void scan_totals(int* totals, int blocks) {
  int b = threadIdx.x;
  int sum = block_scan(b < blocks ? totals[b] : 0);
  if (b < blocks) totals[b] = sum;
}

__global__ void add_offsets(int* y, const int* totals, int n) {
  int i = blockIdx.x * BLOCK + threadIdx.x;
  if (blockIdx.x > 0 && i < n) y[i] += totals[blockIdx.x - 1];
}

// The check.
__device__ int sum_of(const int* values, int count) {
  int sum = 0;
  for (int k = 0; k < count; ++k) sum += values[k];
  return sum;
}

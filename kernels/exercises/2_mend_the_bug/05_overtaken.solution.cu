/*
# One barrier is not enough

Shared memory that is used again needs two barriers in each pass. The
first says that the tile is full, so reading may start. The second says
that all have finished reading, so it may be overwritten. Without it, a
quick warp stores the next tile under the eyes of a slow one.
*/

//> let n = simulated ? 300 : 20000
//> cases n = 1, 127, 129
//> let blocks = ceil_div(n, BLOCK)
//> buffer int at[n] = randint(0, 10000)
//> buffer int total[n]
//> launch walks<<<blocks, BLOCK>>>(at, total, n)
//> expect total = distance_to_all(at, n, at[i])
//> require global_load_requests <= 8 * blocks * (blocks + 1)

constexpr int BLOCK = 128;

__global__ void walks(const int* at, int* total, int n) {
  __shared__ int tile[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
  int own = i < n ? at[i] : 0, sum = 0;
  for (int first = 0; first < n; first += BLOCK) {
    int count = min(BLOCK, n - first);
    if (t < count) tile[t] = at[first + t];
    __syncthreads();
    for (int k = 0; k < count; ++k) sum += abs(tile[k] - own);
    __syncthreads();
  }
  if (i < n) total[i] = sum;
}

// The check.
__device__ int distance_to_all(const int* at, int n, int from) {
  int sum = 0;
  for (int k = 0; k < n; ++k) sum += abs(at[k] - from);
  return sum;
}

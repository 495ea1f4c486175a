/*
# One barrier is not enough

*After week 5.*

`n` houses stand along a road, at the positions in `at`. `walks` should
store, for each house, the sum of its distances to all houses. For
houses at 0, 2 and 7, the sums are 9, 7 and 12.

There is a thread for each house, in blocks of `BLOCK`. Every thread
needs every position, so a block takes them through shared memory, one
tile at a time.

The kernel has a barrier, and is right for up to 128 houses. With more,
a GPU gives a wrong sum now and then. Run it in the simulator, and mend
it.

## Limits

The limit on loads keeps the tiles in use. It lets each warp make two
requests for each tile, and two more.

## Hint 1

Follow two warps, a quick one and a slow one. The quick one has finished
with the first tile. What does it do next, and what is the slow one
still doing?

## Hint 2

The barrier that is there keeps reads from coming too early. You need
another that keeps the next writes from coming too early.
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
  }
  if (i < n) total[i] = sum;
}

// The check.
__device__ int distance_to_all(const int* at, int n, int from) {
  int sum = 0;
  for (int k = 0; k < n; ++k) sum += abs(at[k] - from);
  return sum;
}

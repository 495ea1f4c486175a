/*
# Shuffles

The lanes of a warp can read each other's registers. With
`__shfl_down_sync(mask, value, d)`, every lane offers its `value` and gets that
of the lane `d` places above it. The mask names the lanes that take part, and
all of those must make the call.

Here each warp sums one row of 32 numbers, in five rounds at distances of 16,
8, 4, 2 and 1. In `shared_memory`, a round needs a store, a barrier and a load.
In `shuffles`, it needs one shuffle. There is no array to size and no barrier
to forget, and the kernel is both shorter and faster.

Shuffles reach only within a warp. To sum a whole block, shuffle within each
warp, and pass one value for each warp through shared memory.

## Try this

- Compare the instructions and the shared memory requests of the two variants.
- Use `__shfl_xor_sync` instead, and let lane 17 store the sum. Why does that
  work?
- Put the shuffle under `if (lane < d)` and run in the simulator.
*/

//> let rows = simulated ? 128 : 1 << 20
//> buffer int x[rows][32] = randint(0, 10)
//> buffer int sums[rows]
//> variant shared_memory
//> launch through_shared<<<rows * 32 / BLOCK, BLOCK>>>(x, sums)
//> variant shuffles
//> launch through_shuffles<<<rows * 32 / BLOCK, BLOCK>>>(x, sums)
//> expect sums = row_sum(x + 32 * i)
//> work bytes = 4.0 * 33 * rows

constexpr int BLOCK = 256;
constexpr unsigned ALL_LANES = 0xffffffff;

__global__ void through_shared(const int* x, int* sums) {
  __shared__ int part[BLOCK];
  int t = threadIdx.x, lane = t % 32, i = blockIdx.x * BLOCK + t;
  int sum = x[i];
  for (int d = 16; d > 0; d /= 2) {
    if (lane < 2 * d) part[t] = sum;
    __syncthreads();
    if (lane < d) sum += part[t + d];
  }
  if (lane == 0) sums[i / 32] = sum;
}

__global__ void through_shuffles(const int* x, int* sums) {
  int t = threadIdx.x, lane = t % 32, i = blockIdx.x * BLOCK + t;
  int sum = x[i];
  for (int d = 16; d > 0; d /= 2) {
    sum += __shfl_down_sync(ALL_LANES, sum, d);
  }
  if (lane == 0) sums[i / 32] = sum;
}

// The check.
__device__ int row_sum(const int* row) {
  int sum = 0;
  for (int k = 0; k < 32; ++k) sum += row[k];
  return sum;
}

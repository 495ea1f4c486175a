/*
# Shuffles

<!-- open: variant shuffles, pane Warps -->

The lanes of a warp can read each other's registers, with a **shuffle**.

```
__shfl_down_sync(mask, value, d)
```

Every lane offers its `value`, and gets that of the lane `d` places
above it. A lane with none so far above it gets its own value back. The
**mask** has a bit for each lane that takes part, and all of those lanes
must make the call.

![A shuffle down by 2, in a warp drawn with 8 lanes.](figures/shuffles.svg)

Here each warp sums one row of 32 numbers. It is the tree of the last
lesson, in five rounds at distances of 16, 8, 4, 2 and 1. In
`shared_memory`, a round needs a store, a barrier and a load. In
`shuffles` it needs one shuffle. There is no array to size and no
barrier to forget, and the kernel is somewhat faster too.

`__shfl_xor_sync` takes the same arguments, but pairs each lane with
lane `lane ^ d`. The two exchange their values.

Shuffles reach only within a warp. To sum a whole block, shuffle within
each warp, and pass one value for each warp through shared memory.

## Try this

- [ ] Change `writer = 0` to `writer = 17` and run. Why does lane 17 not
  hold the row's sum?
  <!-- done: code has "writer = 17" and shuffles is wrong -->
- [ ] Keep that, change `__shfl_down_sync` to `__shfl_xor_sync`, and
  run. Why will any lane do now?
  <!-- done: code has "writer = 17" and code has "__shfl_xor_sync" and shuffles is correct -->
- [ ] Put `if (lane < d)` before `sum += __shfl`, as the other kernel
  has it, and run in the simulator. Read the warning. Which promise of
  the mask is broken? Undo that.
  <!-- done: code has "if (lane < d) sum += __shfl_xor_sync" and ran -->

## Hint 1

In a shuffle down, values move only towards lower lanes. Can the value
of lane 3 ever reach lane 17?

## Hint 2

In an exchange, both lanes of a pair end with the same sum. After the
second round four lanes agree, and after the fifth all 32 do.
*/

//> let rows = simulated ? 64 : 1 << 20
//> let blocks = rows * 32 / BLOCK
//> buffer int x[rows][32] = randint(0, 10)
//> buffer int sums[rows]
//> variant shared_memory
//> launch through_shared<<<blocks, BLOCK>>>(x, sums)
//> variant shuffles
//> launch through_shuffles<<<blocks, BLOCK>>>(x, sums)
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
  int writer = 0;
  if (lane == writer) sums[i / 32] = sum;
}

// The check.
__device__ int row_sum(const int* row) {
  int sum = 0;
  for (int k = 0; k < 32; ++k) sum += row[k];
  return sum;
}

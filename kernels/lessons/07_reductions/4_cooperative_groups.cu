/*
# Cooperative groups

<!-- open: variant one_launch, pane Counts -->

So far, the threads that work together were hidden in a mask or in the
name of a function. The **cooperative groups** library makes such a
group a value. Every group has a `size()`, a `sync()` that is its
barrier, and a `thread_rank()` that numbers its threads from 0.

![A grid holds blocks, and a block is cut into tiles.](figures/cooperative_groups.svg)

A **tile** here is a group of neighbouring threads. `tiled_partition<32>`
cuts a block into warps, and any smaller power of two works too. A tile
has shuffles of its own, which need no mask.

The job is to divide each value by the sum of all:

$$\text{share}_i = \frac{x_i}{\sum_j x_j}$$

No thread may divide before every block has added its part.
`two_launches` gets that from the end of a launch. `one_launch` calls
`sync()` on the whole grid.

Such a barrier works only if all blocks run at once. Otherwise the first
blocks would wait for ever, while holding the SMs that the others need.
A **cooperative launch** makes sure of it, and refuses a grid that does
not fit. In host code it is `cudaLaunchCooperativeKernel`. So the grid
is sized from `sm_count`, the number of SMs, and grid-stride loops cover
the data.

The two variants take about the same time, since they move the same
bytes. What a grid's barrier offers is that registers and shared memory
keep their values across it.

## Try this

- [ ] Change `tiled_partition<32>` to `tiled_partition<8>`. Predict what
  happens to the 128 atomics of `two_launches`, then run. Nothing else
  in the code needs to change.
  <!-- done: two_launches is correct and two_launches.atomics == 512 -->
- [ ] Delete `cg::this_grid().sync();` and run. Are the wrong shares too
  large or too small, and why? Undo that.
  <!-- done: one_launch is wrong -->
- [ ] Change `both<<<blocks` to `both<<<5000` and run. An ordinary
  launch could have that many blocks. Why is this one refused? Undo that.
  <!-- done: one_launch has launch -->

## Hint

Without the barrier, an early block reads `total` before the later
blocks have added to it.
*/

//> let n = simulated ? 1 << 12 : 1 << 24
//> let blocks = 4 * sm_count
//> buffer int x[n] = randint(0, 10)
//> buffer int total[1] = 0
//> buffer float shares[n]
//> variant two_launches
//> launch first<<<blocks, 256>>>(x, total, n)
//> launch second<<<blocks, 256>>>(x, total, shares, n)
//> variant one_launch
//> launch both<<<blocks, 256>>>(x, total, shares, n) cooperative

#include <cooperative_groups.h>
namespace cg = cooperative_groups;

__device__ void add_up(const int* x, int* total, int n) {
  auto grid = cg::this_grid();
  auto tile = cg::tiled_partition<32>(cg::this_thread_block());
  int sum = 0;
  for (int i = grid.thread_rank(); i < n; i += grid.size())
    sum += x[i];
  for (int d = tile.size() / 2; d > 0; d /= 2)
    sum += tile.shfl_down(sum, d);
  if (tile.thread_rank() == 0) atomicAdd(total, sum);
}

__device__ void divide(const int* x, int total, float* shares, int n) {
  auto grid = cg::this_grid();
  for (int i = grid.thread_rank(); i < n; i += grid.size())
    shares[i] = float(x[i]) / total;
}

__global__ void first(const int* x, int* total, int n) {
  add_up(x, total, n);
}

__global__ void second(const int* x, int* total, float* shares, int n) {
  divide(x, *total, shares, n);
}

__global__ void both(const int* x, int* total, float* shares, int n) {
  add_up(x, total, n);
  cg::this_grid().sync();
  divide(x, *total, shares, n);
}

// The check adds in two steps, since one long loop would be slow.
//> buffer int pieces[n / 1024] = sum_of(x + i * 1024, 1024)
//> buffer int wanted[1] = sum_of(pieces, n / 1024)
//> expect total = wanted[0]
//> expect shares = double(x[i]) / wanted[0] rtol 1e-6
__device__ int sum_of(const int* x, int n) {
  int sum = 0;
  for (int k = 0; k < n; ++k) sum += x[k];
  return sum;
}

/*
# Grid-stride loops
<!-- open: variant eight_blocks, pane Warps -->

With one thread for each element, the size of the data fixes the size of
the grid. A **grid-stride loop** lets you choose them separately. Each
thread starts at its own index. It then jumps ahead by the **stride**,
which is the number of threads in the whole grid, until it passes the
end. `gridDim.x` is the number of blocks.

![Four threads cover ten elements in three trips.](figures/grid_stride.svg)

Every element is visited once, whatever the grid, and the loop's test
does the work of the guard. All three variants run this same kernel.
Only their speed differs.

A GPU is made of processors called **streaming multiprocessors**, or
**SMs**. An H100 has 132. A block runs on one SM from start to end, and
an SM can hold several blocks at once. So a grid of one block leaves all
the other SMs idle.

Eight blocks are several times as fast as one. Enough blocks to fill
every SM are several times as fast again. Give a GPU at least a few
blocks for each SM.

## Try this

- [ ] Put the caret on `float value = x[i];` and press Ctrl+F10. Press
  it again for the next trip. How far has lane 0 jumped, and why?
  <!-- done: at "float value = x[i]" -->
- [ ] Change `<<<8, 256>>>` to the odd grid `<<<3, 50>>>` and run. Is
  any element missed?
  <!-- done: code has "<<<3, 50>>>" and eight_blocks is correct -->
- [ ] Change `i += stride` to `i += blockDim.x` and run. Why is only
  `one_block` still correct? Undo that.
  <!-- done: one_block is correct and many_blocks is wrong -->

## Hint

With a stride of one block, the second trip of block 0 lands where block
1 began. How often is that element multiplied by 3?
*/

//> let n = simulated ? 10000 : 8000000
//> let blocks = simulated ? 32 : 1024
//> buffer float x[n] = uniform(-1, 1)
//> variant one_block
//> launch scale<<<1, 256>>>(x, 3, n)
//> variant eight_blocks
//> launch scale<<<8, 256>>>(x, 3, n)
//> variant many_blocks
//> launch scale<<<blocks, 256>>>(x, 3, n)
//> expect x = 3 * x[i]
//> work bytes = 8.0 * n, flops = n

__global__ void scale(float* x, float factor, int n) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  int stride = gridDim.x * blockDim.x;
  for (int i = first; i < n; i += stride) {
    float value = x[i];
    x[i] = factor * value;
  }
}

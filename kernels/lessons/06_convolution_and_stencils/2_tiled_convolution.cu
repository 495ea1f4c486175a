/*
# Tiles with a halo
<!-- open: variant tiled, pane Buffers -->

To blur a picture, each pixel becomes a weighted sum of the square
around it. With a radius of 3 that square has 49 pixels, so `direct`
loads every pixel 49 times.

`tiled` loads a block's pixels into shared memory once. But the threads
at the tile's edge need pixels that belong to other blocks, and a block
cannot read another's shared memory. So it also loads a border round its
tile, called the **halo**.

![The block loads the tile and its halo, and writes only the tile.](figures/halo.svg)

There are more pixels to load than threads, so the threads load them in
a loop. Where the halo hangs over the picture's edge, they store 0.
After the barrier, each thread works out four results, with no tests of
the edge at all.

With tiles of width $T$ and a radius $r$, the loads for each result fall
from $(2r + 1)^2$ to

$$\frac{(T + 2r)^2}{T^2}$$

With $T = 32$, that is 1.4 in place of 49. `tiled` is only about twice
as fast, since the L1 cache served most of the repeats. Halos are loaded
by more than one block, so small tiles and wide filters waste the most.

## Try this

- [ ] Change `RADIUS = 3` to `RADIUS = 6` and run. Compare `x` and `y`
  in the Buffers pane. How many loads does the formula give now? Undo
  that.
  <!-- done: code has "RADIUS = 6" and all is correct -->
- [ ] Run, and open the Warps pane. Put the caret on
  `tile[r][c] = value;` and press Ctrl+F10. Why does the first block
  store zeros?
  <!-- done: at "tile[r][c] = value" -->
- [ ] Forget half of the halo: change `TILE + 2 * RADIUS` to
  `TILE + RADIUS`, and run in the simulator. Which threads read too far?
  Undo that.
  <!-- done: tiled has out_of_bounds -->

## Hint

The first block has the picture's top left corner, so the first rows of
its halo lie outside the picture. For the last task, think of the
threads at the bottom of the tile.
*/

//> let n = simulated ? 64 : 8192
//> let grid = dim3(n / TILE, n / TILE)
//> fill weights = bell(i / SIDE) * bell(i % SIDE)
//> buffer float x[n][n] = (row / 12 + col / 12) % 2 * 0.7f + \
//>     uniform(0, 0.3f)
//> buffer float y[n][n]
//> variant direct
//> launch direct<<<grid, dim3(TILE, ROWS)>>>(x, y, n)
//> variant tiled
//> launch tiled<<<grid, dim3(TILE, ROWS)>>>(x, y, n)
//> expect y = blurred(x, n, row, col)
//> work bytes = 8.0 * n * n, flops = 2.0 * SIDE * SIDE * n * n
//> show y as image

constexpr int RADIUS = 3, SIDE = 2 * RADIUS + 1;
constexpr int TILE = 32, SPAN = TILE + 2 * RADIUS;
constexpr int ROWS = 8;  // of threads; each takes every 8th row
__constant__ float weights[SIDE * SIDE];

__device__ float pixel(const float* x, int n, int row, int col) {
  bool inside = row >= 0 && row < n && col >= 0 && col < n;
  return inside ? x[row * n + col] : 0;
}

__global__ void tiled(const float* x, float* y, int n) {
  __shared__ float tile[SPAN][SPAN];
  int tx = threadIdx.x, ty = threadIdx.y;
  int top = blockIdx.y * TILE, left = blockIdx.x * TILE;
  for (int k = ty * TILE + tx; k < SPAN * SPAN; k += ROWS * TILE) {
    int r = k / SPAN, c = k % SPAN;
    float value = pixel(x, n, top + r - RADIUS, left + c - RADIUS);
    tile[r][c] = value;
  }
  __syncthreads();
  for (int row = ty; row < TILE; row += ROWS) {
    float sum = 0;
    for (int r = 0; r < SIDE; ++r)
      for (int c = 0; c < SIDE; ++c)
        sum += weights[r * SIDE + c] * tile[row + r][tx + c];
    y[(top + row) * n + left + tx] = sum;
  }
}

__device__ float blurred(const float* x, int n, int row, int col) {
  float sum = 0;
  for (int r = 0; r < SIDE; ++r)
    for (int c = 0; c < SIDE; ++c)
      sum += weights[r * SIDE + c] *
             pixel(x, n, row + r - RADIUS, col + c - RADIUS);
  return sum;
}

__global__ void direct(const float* x, float* y, int n) {
  int top = blockIdx.y * TILE, col = blockIdx.x * TILE + threadIdx.x;
  for (int row = top + threadIdx.y; row < top + TILE; row += ROWS)
    y[row * n + col] = blurred(x, n, row, col);
}

// Makes the weights: largest in the middle, with a sum of 1.
__device__ float bell(int k) {
  return (1 - cospif((2 * k + 1.0f) / SIDE)) / SIDE;
}

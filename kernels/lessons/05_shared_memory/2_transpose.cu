/*
# Transpose and bank conflicts

A transpose reads rows and writes columns, so one side is strided: in `naive`,
each store touches 32 sectors.

`tiled` turns the data round in **shared memory**, a small, fast store that a
block's threads have in common. It reads rows into a tile, waits at a barrier,
and writes the tile's columns out as rows. Both sides are coalesced, and it is
faster.

But shared memory has 32 **banks**. Successive 4-byte words lie in successive
banks, and a bank serves one word at a time. If the tile's width is a multiple
of 32, a whole column lies in one bank, and a warp needs 32 turns to read it: a
**bank conflict**.

`padded` makes each row one word longer. A column now runs diagonally across
the banks and is read in one turn. The transpose is faster again, and nears the
memory's full bandwidth.

## Try this

- Step to the read of `tile` in `tiled` and in `padded`, and compare the banks.
- Pad by 2, 3 and 16. Predict the conflicts first.
- Remove `__syncthreads()` and run in the simulator.
*/

//> let n = simulated ? 128 : 16384
//> let grid = dim3(n / TILE, n / TILE)
//> buffer float x[n][n] = uniform(0, 1)
//> buffer float y[n][n]
//> variant naive
//> launch naive<<<grid, dim3(TILE, ROWS)>>>(x, y, n)
//> variant tiled
//> launch tiled<0><<<grid, dim3(TILE, ROWS)>>>(x, y, n)
//> variant padded
//> launch tiled<1><<<grid, dim3(TILE, ROWS)>>>(x, y, n)
//> expect y = x[col * n + row] within 0
//> work bytes = 8.0 * n * n

// A block moves a square tile, ROWS rows at a time.
constexpr int TILE = 64, ROWS = 8;

__global__ void naive(const float* x, float* y, int n) {
  int top = blockIdx.x * TILE, left = blockIdx.y * TILE;
  int tx = threadIdx.x, ty = threadIdx.y;
  for (int k = 0; k < TILE; k += ROWS) {
    float value = x[(top + ty + k) * n + left + tx];
    y[(left + tx) * n + top + ty + k] = value;
  }
}

template <int PAD>
__global__ void tiled(const float* x, float* y, int n) {
  __shared__ float tile[TILE][TILE + PAD];
  int top = blockIdx.x * TILE, left = blockIdx.y * TILE;
  int tx = threadIdx.x, ty = threadIdx.y;
  for (int k = 0; k < TILE; k += ROWS) {
    float value = x[(top + ty + k) * n + left + tx];
    tile[ty + k][tx] = value;
  }
  __syncthreads();
  for (int k = 0; k < TILE; k += ROWS) {
    float value = tile[tx][ty + k];
    y[(left + ty + k) * n + top + tx] = value;
  }
}

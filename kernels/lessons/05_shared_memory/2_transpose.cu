/*
# Transpose and bank conflicts
<!-- open: variant tiled, pane Warps -->

A transpose turns rows into columns, so either its loads or its stores
are strided. In `naive`, each store request touches 32 sectors.

`tiled` turns the data round in shared memory. A block reads the rows of
a square piece, called a **tile**, and waits at a barrier. It then
writes the tile's columns out as rows. Both sides are coalesced now, and
it is faster.

But shared memory has a rule of its own. It is made of 32 **banks**, and
word $w$, of four bytes, lies in bank $w \bmod 32$. A bank serves one
word at a time. Lanes that want different words of one bank must take
turns, which is a **bank conflict**. Each turn is called a
**wavefront**.

If a tile's width is a multiple of 32, a whole column lies in one bank.
A warp then needs 32 turns to read it.

![With four banks: one spare word in each row spreads a column over all of them.](figures/banks.svg)

`padded` makes each row one word longer. Each row now starts one bank
further on, so a column is read in one turn. The transpose is faster
again, and comes near the memory's bandwidth.

## Try this

- [ ] Put the caret on `float value = tile[tx][ty + k];` and press
  Ctrl+F10. How many words are piled on one bank?
  <!-- done: chose tiled and at "float value = tile" -->
- [ ] Choose `padded` in Result, and step to the same line. Where do the
  words lie now?
  <!-- done: chose padded and at "float value = tile" -->
- [ ] Change `tiled<1>` to `tiled<2>`, for two spare words. Predict how
  many turns a column takes. Then run, and step to that line again.
  <!-- done: code has "tiled<2>" and padded.bank_conflicts > 0 -->

## Hint

A row is now 66 words long, so lane $k$ reads from bank $2k \bmod 32$ of
the first column. Which other lane uses the bank of lane 0?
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

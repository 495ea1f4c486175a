// Three transposes. The naive one scatters its writes, a tile in shared
// memory mends that, and one column of padding ends its bank conflicts.

//> let n = simulated ? 128 : 8192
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

constexpr int TILE = 32, ROWS = 8;

__global__ void naive(const float* x, float* y, int n) {
  int r = blockIdx.y * TILE + threadIdx.y;
  int c = blockIdx.x * TILE + threadIdx.x;
  for (int k = 0; k < TILE; k += ROWS) y[c * n + r + k] = x[(r + k) * n + c];
}

template <int PAD>
__global__ void tiled(const float* x, float* y, int n) {
  __shared__ float tile[TILE][TILE + PAD];
  int tx = threadIdx.x, ty = threadIdx.y;
  int r = blockIdx.y * TILE, c = blockIdx.x * TILE;
  for (int k = 0; k < TILE; k += ROWS) tile[ty + k][tx] = x[(r + ty + k) * n + c + tx];
  __syncthreads();
  for (int k = 0; k < TILE; k += ROWS) y[(c + ty + k) * n + r + tx] = tile[tx][ty + k];
}

// C = A * B for square matrices, checked against sums in double precision.

//> let n = simulated ? 64 : 2048
//> tune TILE = 16, 8, 32
//> let grid = dim3(n / TILE, n / TILE)
//> buffer float a[n][n] = normal(0, 1)
//> buffer float b[n][n] = normal(0, 1)
//> buffer float c[n][n]
//> variant naive
//> launch naive<<<grid, dim3(TILE, TILE)>>>(a, b, c, n)
//> variant tiled
//> launch tiled<<<grid, dim3(TILE, TILE)>>>(a, b, c, n)
//> expect c = dot(a + row * n, b + col, n) within 1e-4
//> work flops = 2.0 * n * n * n

#define TILE 16

__device__ double dot(const float* row, const float* column, int n) {
  double sum = 0;
  for (int k = 0; k < n; ++k) sum += double(row[k]) * column[k * n];
  return sum;
}

__global__ void naive(const float* a, const float* b, float* c, int n) {
  int row = blockIdx.y * TILE + threadIdx.y;
  int col = blockIdx.x * TILE + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

__global__ void tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float as[TILE][TILE], bs[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    as[ty][tx] = a[row * n + start + tx];
    bs[ty][tx] = b[(start + ty) * n + col];
    __syncthreads();
    for (int k = 0; k < TILE; ++k) sum += as[ty][k] * bs[k][tx];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

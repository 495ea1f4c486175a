/*
# Tiled matrix product

Each element of `c` is a row of `a` times a column of `b`. In `naive`, every
thread loads its own row and column from global memory: two loads for each
multiply-add. Yet the threads of a block want the same rows and columns, again
and again.

`tiled` loads them once. The block copies a 16 by 16 **tile** of each matrix
into shared memory, one element for each thread. After a barrier, every thread
does 16 multiply-adds from the tiles. After another, the block moves on to the
next pair.

That makes 16 times fewer global loads. The kernel is faster, but by far less
than 16 times: the caches already caught many of the repeats, and shared memory
is not free. Fast libraries go further, and reuse values in registers too.

## Try this

- Compare the global load requests of the two variants, with a `TILE` of 8, 16
  and 32.
- Step to the read of `a_tile`. Why do 16 lanes on one bank not conflict?
- Remove the second barrier. What could a fast warp overwrite?
*/

//> let n = simulated ? 64 : 2048
//> tune TILE = 16, 8, 32
//> let grid = dim3(n / TILE, n / TILE)
//> buffer float a[n][n] = uniform(-1, 1)
//> buffer float b[n][n] = uniform(-1, 1)
//> buffer float c[n][n]
//> variant naive
//> launch naive<<<grid, dim3(TILE, TILE)>>>(a, b, c, n)
//> variant tiled
//> launch tiled<<<grid, dim3(TILE, TILE)>>>(a, b, c, n)
//> expect c = dot(a + row * n, b + col, n) within 1e-4
//> work bytes = 12.0 * n * n, flops = 2.0 * n * n * n

#define TILE 16

__global__ void naive(const float* a, const float* b, float* c, int n) {
  int row = blockIdx.y * TILE + threadIdx.y;
  int col = blockIdx.x * TILE + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) {
    float from_a = a[row * n + k];
    float from_b = b[k * n + col];
    sum += from_a * from_b;
  }
  c[row * n + col] = sum;
}

__global__ void tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    a_tile[ty][tx] = a[row * n + start + tx];
    b_tile[ty][tx] = b[(start + ty) * n + col];
    __syncthreads();
    for (int k = 0; k < TILE; ++k) {
      float from_a = a_tile[ty][k];
      float from_b = b_tile[k][tx];
      sum += from_a * from_b;
    }
    __syncthreads();
  }
  c[row * n + col] = sum;
}

// The check, in double precision.
__device__ double dot(const float* row, const float* column, int n) {
  double sum = 0;
  for (int k = 0; k < n; ++k) sum += double(row[k]) * column[k * n];
  return sum;
}

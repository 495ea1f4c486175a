/*
# Tensor cores

<!-- open: variant ordinary, pane Counts -->

Most of a neural network's arithmetic is products of matrices. A
**tensor core** is a part of an SM that does nothing else.

With the `wmma` functions, a whole warp multiplies two 16 by 16 tiles of
`half` values, and adds the product to a tile of `float` sums. That is
$16^3 = 4096$ multiply-adds in one call of `mma_sync`.

![One warp makes a tile of c, from a row of tiles and a column of tiles.](figures/tensor_cores.svg)

The tiles are held in **fragments**, which are spread over the registers
of the warp's 32 lanes. You do not say which lane holds what, and all 32
must make each call together. `load_matrix_sync` fills a fragment. It
takes the address of the tile's corner, and the distance from one row to
the next. The fragment's type says that memory holds the tile row by
row, or `row_major`.

Both variants multiply the same `half` matrices and sum in `float`. In
`ordinary`, a thread makes one element of `c`. In `tensor_cores`, a warp
makes a tile of it, and is several times faster.

Each fragment here comes from global memory and is used once. Libraries
go further, with the ideas of week 5: they keep tiles in shared memory,
and use each fragment many times.

## Try this

- [ ] Note the instructions of `ordinary`, and then choose
  `tensor_cores`. How many times fewer does it run?
  <!-- done: viewing Counts and chose tensor_cores -->
- [ ] Change `<<<grid, 32>>>` to `<<<grid, 16>>>` and run. Why can half
  a warp not do the job? Undo that.
  <!-- done: code has "grid, 16" and tensor_cores is fault -->
- [ ] Change `row_major> from_b` to `col_major> from_b` and run. There
  is no fault, but the result is wrong. What was multiplied? Undo that.
  <!-- done: code has "col_major" and tensor_cores is wrong -->

## Hint

The same 256 numbers are loaded, but each row in memory is taken to be a
column. So each tile of `b` is transposed where it lies.
*/

//> let n = simulated ? 48 : 2048
//> let grid = dim3(n / 16, n / 16)
//> buffer half a[n][n] = uniform(-1, 1)
//> buffer half b[n][n] = uniform(-1, 1)
//> buffer float c[n][n]
//> variant ordinary
//> launch ordinary<<<grid, dim3(16, 16)>>>(a, b, c, n)
//> variant tensor_cores
//> launch tensor_cores<<<grid, 32>>>(a, b, c, n)
//> expect c = dot(a + row * n, b + col, n) within 1e-3
//> work bytes = 8.0 * n * n, flops = 2.0 * n * n * n
//> show c as heatmap

#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda::wmma;

__device__ float dot(const half* row, const half* column, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) {
    float from_a = row[k];
    float from_b = column[k * n];
    sum += from_a * from_b;
  }
  return sum;
}

__global__ void ordinary(const half* a, const half* b, float* c,
                         int n) {
  int row = blockIdx.y * 16 + threadIdx.y;
  int col = blockIdx.x * 16 + threadIdx.x;
  c[row * n + col] = dot(a + row * n, b + col, n);
}

__global__ void tensor_cores(const half* a, const half* b, float* c,
                             int n) {
  int top = blockIdx.y * 16, left = blockIdx.x * 16;
  fragment<matrix_a, 16, 16, 16, half, row_major> from_a;
  fragment<matrix_b, 16, 16, 16, half, row_major> from_b;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0.0f);
  for (int k = 0; k < n; k += 16) {
    load_matrix_sync(from_a, a + top * n + k, n);
    load_matrix_sync(from_b, b + k * n + left, n);
    mma_sync(sum, from_a, from_b, sum);
  }
  store_matrix_sync(c + top * n + left, sum, n, mem_row_major);
}

/*
# Tensor cores

A **tensor core** multiplies small matrices in hardware. With the `wmma`
functions, a whole warp multiplies two 16 by 16 tiles of `half` values and adds
the product to a tile of `float` sums. That is 4,096 multiply-adds in one call.

The tiles are held in **fragments**, spread over the registers of the warp's 32
lanes. You do not say which lane holds what, and all 32 must make each call
together.

Both variants multiply the same `half` matrices and sum in `float`. In
`ordinary`, a thread makes one element of `c`. In `tensor_cores`, a warp makes
a tile of it, several times faster. The tensor cores still spend most of their
time waiting for loads: libraries feed them from shared memory, and reuse each
fragment many times.

## Try this

- Compare the instruction counts of the two variants in the simulator.
- Launch 16 threads a block instead of 32. What does the simulator say?
- Let each warp make two tiles side by side, with one load of `from_a`.
*/

//> let n = simulated ? 64 : 2048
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

__global__ void ordinary(const half* a, const half* b, float* c, int n) {
  int row = blockIdx.y * 16 + threadIdx.y, col = blockIdx.x * 16 + threadIdx.x;
  c[row * n + col] = dot(a + row * n, b + col, n);
}

__global__ void tensor_cores(const half* a, const half* b, float* c, int n) {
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

// Größe: doubles a vector.
#include "twice.cuh"
//> let n = 64
//> buffer float x[n] = i
//> buffer float y[n]
//> variant plain
//> launch scale<<<1, n>>>(x, y, 1)
//> variant strided
//> launch scale<<<1, n>>>(x, y, 9)
//> expect y = 2 * x[i]
//> work bytes = 8 * n, flops = n
__global__ void scale(const float* x, float* y, int stride) {
  int i = threadIdx.x * stride % blockDim.x;
  y[i] = twice(x[i]);
}

// Launches to capture, with arguments of many kinds.
#include <cstdio>
#include <vector>

#include "captured.h"

typedef float real;
__constant__ real unused = 1, scale[2][2];
__constant__ Point origin;
namespace counts {
__device__ unsigned visits;
}

template <class T>
__global__ void blend(T* out, const T* in, T weight, int n, bool negates) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  out[i] = (negates ? -weight : weight) * in[i] * scale[1][0];
  atomicAdd(&counts::visits, 1);
}

__global__ void mirror(Matrix m, Point* points) {
  m.values[threadIdx.y * m.width + threadIdx.x] = points[threadIdx.x].x;
}

int main() {
  const int n = 1000;
  std::vector<float> values(2 * n);
  for (int i = 0; i < 2 * n; ++i) values[i] = i * 0.25f;
  float *a, *b;
  cudaMalloc(&a, 2 * n * sizeof(float));
  cudaMalloc(&b, n * sizeof(float));
  cudaMemcpy(a, values.data(), 2 * n * sizeof(float), cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(scale, values.data() + 4, 4 * sizeof(float));
  for (int round = 1; round <= 3; ++round) blend<<<4, 256>>>(b, a + round, 0.1f * round, n, round == 2);
  mirror<<<1, dim3(8, 4)>>>(Matrix{8, b}, (Point*)a);
  cudaFree(a);
  cudaFree(b);
}

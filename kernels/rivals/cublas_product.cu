// C = A * B for square matrices: how near does a plain kernel come to cuBLAS?
//
// The call line runs a host function. So run this file with `kpad run --host`,
// or trust its folder in the window. cuBLAS needs a GPU; the other variants
// also run in the simulator.

//> let n = simulated ? 128 : 4096
//> buffer float a[n][n] = normal(0, 1)
//> buffer float b[n][n] = normal(0, 1)
//> buffer float c[n][n]
//> variant cublas
//> call withCublas(a, b, c, n)
//> variant tiled
//> launch tiled<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(a, b, c, n)
//> variant registers
//> launch inRegisters<<<dim3(n / 128, n / 128), 256>>>(a, b, c, n)
//> expect c = dot(a + row * n, b + col, n) rtol 1e-4 atol 5e-3
//> work flops = 2.0 * n * n * n

#include <cublas_v2.h>

cublasStatus_t withCublas(const float* a, const float* b, float* c, int n) {
  // The first call makes the handle, and only later calls are timed.
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) {
    if (const cublasStatus_t status = cublasCreate(&handle)) return status;
  }
  // cuBLAS reads a matrix by columns, so B comes first.
  const float one = 1, zero = 0;
  return cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n);
}

__device__ double dot(const float* row, const float* column, int n) {
  double sum = 0;
  for (int k = 0; k < n; ++k) sum += double(row[k]) * column[k * n];
  return sum;
}

// Each thread works out one element.
__global__ void tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float as[32][32], bs[32][32];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * 32 + ty, col = blockIdx.x * 32 + tx;
  float sum = 0;
  for (int start = 0; start < n; start += 32) {
    as[ty][tx] = a[row * n + start + tx];
    bs[ty][tx] = b[(start + ty) * n + col];
    __syncthreads();
    for (int k = 0; k < 32; ++k) sum += as[ty][k] * bs[k][tx];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

// Each thread works out 8 by 8 elements, so a value that it reads from shared
// memory serves eight sums. They lie in four squares, 64 apart, which keeps the
// reads free of bank conflicts.
__global__ void __launch_bounds__(256, 2) inRegisters(const float* a, const float* b, float* c, int n) {
  __shared__ __align__(16) float as[8][132], bs[8][128];
  const auto four = [](const float* at) { return *reinterpret_cast<const float4*>(at); };
  const int t = threadIdx.x, x = t % 16 * 4, y = t / 16 * 4;
  a += (blockIdx.y * 128 + t / 2) * n + t % 2 * 4;
  b += t / 32 * n + blockIdx.x * 128 + t % 32 * 4;
  float4 nextA = four(a), nextB = four(b);
  float sums[8][8] = {};
  for (int start = 8; start <= n; start += 8) {
    const float parts[] = {nextA.x, nextA.y, nextA.z, nextA.w};
    for (int k = 0; k < 4; ++k) as[t % 2 * 4 + k][t / 2] = parts[k];
    *reinterpret_cast<float4*>(&bs[t / 32][t % 32 * 4]) = nextB;
    __syncthreads();
    // The next tiles are on their way while these are multiplied.
    if (start < n) nextA = four(a + start), nextB = four(b + start * n);
#pragma unroll
    for (int k = 0; k < 8; ++k) {
      const float4 a0 = four(&as[k][y]), a1 = four(&as[k][y + 64]);
      const float4 b0 = four(&bs[k][x]), b1 = four(&bs[k][x + 64]);
      const float down[] = {a0.x, a0.y, a0.z, a0.w, a1.x, a1.y, a1.z, a1.w};
      const float across[] = {b0.x, b0.y, b0.z, b0.w, b1.x, b1.y, b1.z, b1.w};
      for (int i = 0; i < 8; ++i)
        for (int j = 0; j < 8; ++j) sums[i][j] += down[i] * across[j];
    }
    __syncthreads();
  }
  for (int i = 0; i < 8; ++i) {
    float* out = c + (blockIdx.y * 128 + y + i / 4 * 64 + i % 4) * n + blockIdx.x * 128 + x;
    *reinterpret_cast<float4*>(out) = {sums[i][0], sums[i][1], sums[i][2], sums[i][3]};
    *reinterpret_cast<float4*>(out + 64) = {sums[i][4], sums[i][5], sums[i][6], sums[i][7]};
  }
}

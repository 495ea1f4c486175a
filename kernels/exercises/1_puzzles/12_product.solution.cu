/*
# A matrix product

Each thread works out one dot product, in a register. Neighbouring
threads take neighbouring columns, so they read neighbouring elements of
`b` and the same element of `a`. Still, every element of `a` is loaded
by `n` threads, which the next puzzle improves on.
*/

//> let m = simulated ? 20 : 500
//> let k = simulated ? 24 : 200
//> let n = simulated ? 35 : 700
//> cases m = 1
//> cases k = 1, 39
//> cases n = 15
//> let across = ceil_div(n, 16)
//> let down = ceil_div(m, 16)
//> buffer float a[m][k] = uniform(0, 1)
//> buffer float b[k][n] = uniform(0, 1)
//> buffer float c[m][n]
//> launch product<<<dim3(across, down), dim3(16, 16)>>>( \
//>     a, b, c, m, k, n)
//> expect c = dot(&a[row * k], &b[col], n, k)
//> require global_store_requests <= 24 * across * down

__global__ void product(const float* a, const float* b, float* c,
                        int m, int k, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= m || col >= n) return;
  float sum = 0;
  for (int j = 0; j < k; ++j) sum += a[row * k + j] * b[j * n + col];
  c[row * n + col] = sum;
}

// The check.
__device__ double dot(const float* p, const float* q, int gap, int count) {
  double total = 0;
  for (; count > 0; --count, ++p, q += gap) total += double(*p) * *q;
  return total;
}

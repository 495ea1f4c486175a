// C = A * B, from naive to tuned. Run it to see the three on the roofline.
// Then sweep the variant "registers", and use the best point on your card.

//> let n = simulated ? 128 : 4096
//> tune BM = 128, 32, 64, 256
//> tune BN = 128, 32, 64, 256
//> tune BK = 8, 16, 32
//> tune TM = 8, 4
//> tune TN = 8, 4
//> let threads = BM / TM * (BN / TN)
//> where threads >= 64 && threads <= 512 && n % BM == 0 && n % BN == 0
//> where (BM + 4 + BN) * BK * sizeof(float) <= 48 * 1024
//> buffer float a[n][n] = normal(0, 1)
//> buffer float b[n][n] = normal(0, 1)
//> buffer float c[n][n]
//> variant naive
//> launch naive<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(a, b, c, n)
//> variant tiled
//> launch tiled<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(a, b, c, n)
//> variant registers
//> launch registers<<<dim3(n / BN, n / BM), threads>>>(a, b, c, n)
//> expect c = dot(a + row * n, b + col, n) within 1e-4
//> work bytes = 12.0 * n * n, flops = 2.0 * n * n * n

#define BM 128  // rows of C for a block
#define BN 128  // columns of C for a block
#define BK 8    // how far along the sum one tile reaches
#define TM 8    // rows of C for a thread
#define TN 8    // columns of C for a thread

__device__ double dot(const float* row, const float* column, int n) {
  double sum = 0;
  for (int k = 0; k < n; ++k) sum += double(row[k]) * column[k * n];
  return sum;
}

// Two global loads for each multiplication.
__global__ void naive(const float* a, const float* b, float* c, int n) {
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}

// Two shared loads for each multiplication.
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

constexpr int THREADS = BM / TM * (BN / TN);

__device__ float4& four(float& first) { return reinterpret_cast<float4&>(first); }
__device__ float4 four(const float& first) { return reinterpret_cast<const float4&>(first); }

// TM + TN shared values for TM * TN multiplications. A thread's rows and
// columns come in groups of four, so that neighbours load neighbouring vectors.
__global__ void __launch_bounds__(THREADS)
registers(const float* __restrict__ a, const float* __restrict__ b, float* c, int n) {
  __shared__ __align__(16) float as[BK][BM + 4], bs[BK][BN];
  constexpr int DOWN = BM / TM * 4, ACROSS = BN / TN * 4;
  int row = threadIdx.x / (BN / TN) * 4, col = threadIdx.x % (BN / TN) * 4;
  a += blockIdx.y * BM * n;
  b += blockIdx.x * BN;
  c += blockIdx.y * BM * n + blockIdx.x * BN;
  __align__(16) float sums[TM][TN] = {}, x[TM], y[TN];

  for (int start = 0; start < n; start += BK) {
#pragma unroll
    for (int first = 0; first < BM * BK; first += THREADS * 4) {
      int at = first + threadIdx.x * 4, r = at / BK, k = at % BK;
      if (at >= BM * BK) break;
      float4 v = four(a[r * n + start + k]);
      as[k][r] = v.x, as[k + 1][r] = v.y, as[k + 2][r] = v.z, as[k + 3][r] = v.w;
    }
#pragma unroll
    for (int first = 0; first < BK * BN; first += THREADS * 4) {
      int at = first + threadIdx.x * 4, k = at / BN, j = at % BN;
      if (at < BK * BN) four(bs[k][j]) = four(b[(start + k) * n + j]);
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < BK; ++k) {
      for (int i = 0; i < TM; i += 4) four(x[i]) = four(as[k][row + i / 4 * DOWN]);
      for (int j = 0; j < TN; j += 4) four(y[j]) = four(bs[k][col + j / 4 * ACROSS]);
      for (int i = 0; i < TM; ++i)
        for (int j = 0; j < TN; ++j) sums[i][j] += x[i] * y[j];
    }
    __syncthreads();
  }
  for (int i = 0; i < TM; ++i)
    for (int j = 0; j < TN; j += 4)
      four(c[(row + i / 4 * DOWN + i % 4) * n + col + j / 4 * ACROSS]) = four(sums[i][j]);
}

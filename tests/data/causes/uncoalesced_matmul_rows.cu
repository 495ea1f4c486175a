// First cause: uncoalesced
// threadIdx.x picks the row, so every load of A touches 32 lines.
//> let n = simulated ? 64 : 640
//> buffer float A[n][n] = uniform(-1, 1)
//> buffer float B[n][n] = uniform(-1, 1)
//> buffer float C[n][n]
//> scratch C
//> launch matmul<float><<<dim3(n / 32, n / 8), dim3(32, 8)>>>(A, B, C, n)
template <class T>
__global__ void matmul(const T* A, const T* B, T* C, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  int col = blockIdx.y * blockDim.y + threadIdx.y;
  T acc = 0;
  for (int k = 0; k < n; ++k) {
    T a = A[row * n + k]; // guilty
    T b = B[k * n + col];
    acc += a * b;
  }
  C[row * n + col] = acc;
}

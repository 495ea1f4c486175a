// Right result: correct. All but two bins of a pure tone's spectrum are sums that cancel.
//> buffer float x[N] = 1000 * cospif(10.0f * i / N)
//> buffer float re[N]
//> launch dft<<<1, N>>>(x, re)
//> expect re = exact(x, i)
constexpr int N = 128;
__device__ double exact(const float* x, int k) {
  double sum = 0;
  for (int n = 0; n < N; ++n) sum += x[n] * cospi(2.0 * (n * k % N) / N);
  return sum;
}
__global__ void dft(const float* x, float* re) {
  float sum = 0;
  for (int n = 0; n < N; ++n) sum += x[n] * cospif(2.0f * (n * threadIdx.x % N) / N);
  re[threadIdx.x] = sum;
}

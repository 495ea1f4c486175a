// Right result: correct. Where the signal is flat the weights cancel, and they are the only floats.
//> fill weights = i == 0 ? 0.1f : i == 1 ? 0.7f : -0.8f
//> buffer int x[258] = 50000 + i / 16 * 7001
//> buffer float y[256]
//> launch edges<<<1, 256>>>(x, y)
//> expect y = double(weights[0]) * x[i] + double(weights[1]) * x[i + 1] + double(weights[2]) * x[i + 2]
__constant__ float weights[3];
__global__ void edges(const int* x, float* y) {
  float sum = 0;
  for (int k = 0; k < 3; ++k) sum += weights[k] * x[threadIdx.x + k];
  y[threadIdx.x] = sum;
}

// Smooths a signal, with the weights in constant memory.

//> let n = simulated ? 1 << 12 : 1 << 24
//> fill weights = (RADIUS + 1.0f - abs(i - RADIUS)) / ((RADIUS + 1) * (RADIUS + 1))
//> buffer float x[n] = sinf(i * 0.01f) + normal(0, 0.1f)
//> buffer float y[n]
//> launch smooth<<<ceil_div(n, BLOCK), BLOCK>>>(x, y, n)
//> expect y = smoothed(x, i, n)
//> work bytes = 8.0 * n, flops = 2.0 * (2 * RADIUS + 1) * n

constexpr int RADIUS = 4, BLOCK = 256;
__constant__ float weights[2 * RADIUS + 1];

__device__ float at(const float* x, int i, int n) { return i >= 0 && i < n ? x[i] : 0; }

__device__ float smoothed(const float* x, int i, int n) {
  float sum = 0;
  for (int k = -RADIUS; k <= RADIUS; ++k) sum += weights[k + RADIUS] * at(x, i + k, n);
  return sum;
}

__global__ void smooth(const float* x, float* y, int n) {
  __shared__ float window[BLOCK + 2 * RADIUS];
  int first = blockIdx.x * BLOCK, t = threadIdx.x;
  for (int k = t; k < BLOCK + 2 * RADIUS; k += BLOCK) window[k] = at(x, first + k - RADIUS, n);
  __syncthreads();
  float sum = 0;
  for (int k = 0; k <= 2 * RADIUS; ++k) sum += weights[k] * window[t + k];
  if (first + t < n) y[first + t] = sum;
}

// First cause: occupancy
// The unused network mode sets the register count, so the plain blend runs with only eight warps on an SM.
//> let n = simulated ? 2048 : 1 << 24
//> buffer float a[n] = uniform(0, 1)
//> buffer float b[n] = uniform(0, 1)
//> buffer float weights[16][176] = uniform(-1, 1)
//> buffer float out[n]
//> scratch out
//> launch blend<176><<<n / 256, 256>>>(a, b, weights, out, 0)
template <int WIDTH>
__device__ float network(float x, float y, const float* weights, int layers) {
  float h[WIDTH];
#pragma unroll
  for (int k = 0; k < WIDTH; ++k) h[k] = x * k + y;
#pragma unroll 1
  for (int l = 0; l < layers; ++l) {
#pragma unroll
    for (int k = 0; k < WIDTH; ++k) h[k] = fmaxf(h[k] + weights[l * WIDTH + k] * h[(k + 1) % WIDTH], 0.0f);
  }
  return h[0];
}

template <int WIDTH>
__global__ void blend(const float* a, const float* b, const float* weights, float* out, int layers) { // guilty
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = a[i];
  float y = b[i];
  float v = 0.5f * (x + y);
  if (layers > 0) v = network<WIDTH>(x, y, weights, layers);
  out[i] = v;
}

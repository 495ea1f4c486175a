// First cause: bank_conflicts
// Decimating by 16 makes lanes read shared memory 16 words apart, 16 lanes to a bank.
//> let blocks = simulated ? 2 : 4096
//> let n = blocks * 4096
//> buffer float raw[n + 256] = uniform(-1, 1)
//> buffer float out[n / 16]
//> fill taps = 1.0f / (1 + i)
//> scratch out
//> launch decimate<16><<<blocks, 256>>>(raw, out, 200, 1)
__constant__ float taps[256];

template <int FACTOR>
__global__ void decimate(const float* raw, float* out, int ntaps, int dilation) {
  __shared__ float window[256 * FACTOR + 256];
  for (int k = threadIdx.x; k < 256 * FACTOR + 256; k += 256)
    window[k] = raw[blockIdx.x * 256 * FACTOR + k];
  __syncthreads();
  float acc = 0.0f;
  for (int k = 0; k < ntaps; ++k)
    acc += taps[k] * window[threadIdx.x * FACTOR + k * dilation]; // guilty
  out[blockIdx.x * 256 + threadIdx.x] = acc;
}

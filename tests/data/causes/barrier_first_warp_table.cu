// First cause: barrier
// One warp works out the block's gain table while the other 31 wait for it.
//> let blocks = simulated ? 2 : 4224
//> buffer float tension[blocks][32] = uniform(1, 2)
//> buffer float samples[blocks][1024] = uniform(-1, 1)
//> scratch samples
//> launch apply_gains<<<blocks, 1024>>>(tension, samples, 1024)
__global__ void apply_gains(const float* tension, float* samples, int harmonics) {
  __shared__ float gain[32];
  int t = threadIdx.x;
  if (t < 32) {
    float w = tension[blockIdx.x * 32 + t];
    float g = 0.0f;
    float k = 1.0f;
    for (int h = 0; h < harmonics; ++h) {
      g += __fdividef(__sinf(w * k), k);
      k += 1.0f;
    }
    gain[t] = g;
  }
  __syncthreads(); // guilty
  samples[blockIdx.x * 1024 + t] *= gain[t & 31];
}

// First cause: barrier
// The warps add to the block's spectrum one at a time, computing inside their turn while the rest wait.
//> let blocks = simulated ? 2 : 2112
//> buffer float phase[blocks][512] = uniform(0, 1)
//> buffer float spectrum[blocks][32]
//> scratch spectrum
//> launch mix<<<blocks, 512>>>(phase, spectrum, 96)
__global__ void mix(const float* phase, float* spectrum, int terms) {
  __shared__ float total[32];
  int lane = threadIdx.x % 32;
  int warp = threadIdx.x / 32;
  float x = phase[blockIdx.x * 512 + threadIdx.x];
  if (warp == 0) total[lane] = 0.0f;
  for (int turn = 0; turn < 16; ++turn) {
    if (warp == turn) {
      float y = x;
      for (int k = 0; k < terms; ++k) y = x + 0.5f * __sinf(y);
      total[lane] += y;
    }
    __syncthreads(); // guilty
  }
  if (warp == 0) spectrum[blockIdx.x * 32 + lane] = total[lane];
}

// First cause: barrier
// In each round a different warp has a stiff cell with 50 times the substeps, and the whole block waits for it.
//> let blocks = simulated ? 1 : 528
//> let rounds = simulated ? 16 : 32
//> buffer int substeps[rounds][32] = col == (row * 5) % 32 ? 400 : 8
//> buffer float conc[blocks][1024] = uniform(0.1f, 1)
//> scratch conc
//> launch react<<<blocks, 1024>>>(substeps, conc, rounds)
__global__ void react(const int* substeps, float* conc, int rounds) {
  int i = blockIdx.x * 1024 + threadIdx.x;
  float c = conc[i];
  for (int r = 0; r < rounds; ++r) {
    int count = substeps[r * 32 + threadIdx.x / 32];
    for (int s = 0; s < count; ++s)
      c += 0.01f * (0.3f - __fdividef(c, 1.0f + c));
    __syncthreads(); // guilty
  }
  conc[i] = c;
}

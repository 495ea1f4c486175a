// First cause: divergence
// The walks end after very different numbers of steps, and a warp runs until its longest is done.
//> let n = simulated ? 512 : 1 << 20
//> buffer unsigned seed[n] = randint(1, 2000000000)
//> buffer int lasted[n]
//> scratch lasted
//> launch gamble<<<n / 256, 256>>>(seed, lasted, 3, 1000)
__device__ int play(unsigned rng, int purse, int limit) {
  int steps = 0;
  while (purse > 0 && steps < limit) { // guilty
    rng = rng * 1664525u + 1013904223u;
    purse += (int)(rng >> 31) * 2 - 1;
    ++steps;
  }
  return steps;
}

__global__ void gamble(const unsigned* seed, int* lasted, int purse, int limit) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  lasted[i] = play(seed[i], purse, limit);
}

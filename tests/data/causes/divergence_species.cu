// First cause: divergence
// Four species are mixed at random, so each warp runs all four integrators with a quarter of its lanes.
//> let n = simulated ? 512 : 1 << 21
//> buffer int species[n] = randint(0, 4)
//> buffer float state[n] = uniform(0.1f, 0.9f)
//> scratch state
//> launch grow<<<n / 256, 256>>>(species, state, 128, 0.01f)
__device__ float logistic(float x, int steps, float dt) {
  for (int s = 0; s < steps; ++s) x += dt * x * (1.0f - x);
  return x;
}
__device__ float allee(float x, int steps, float dt) {
  for (int s = 0; s < steps; ++s) x += dt * x * (1.0f - x) * (x - 0.3f);
  return x;
}
__device__ float harvested(float x, int steps, float dt) {
  for (int s = 0; s < steps; ++s) x = fmaxf(x + dt * (x - x * x - 0.1f), 0.0f);
  return x;
}
__device__ float crowded(float x, int steps, float dt) {
  for (int s = 0; s < steps; ++s) x += dt * (0.5f - x * x * x);
  return x;
}

__global__ void grow(const int* species, float* state, int steps, float dt) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = state[i];
  switch (species[i]) { // guilty
    case 0: x = logistic(x, steps, dt); break;
    case 1: x = allee(x, steps, dt); break;
    case 2: x = harvested(x, steps, dt); break;
    default: x = crowded(x, steps, dt); break;
  }
  state[i] = x;
}

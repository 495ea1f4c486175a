// First cause: occupancy
// A repair path that hardly ever runs needs so many registers that one block fits on an SM, which starves the streaming path.
//> let n = simulated ? 2048 : 1 << 25
//> buffer float reading[n] = uniform(0, 1)
//> buffer float model[160] = uniform(0, 1)
//> buffer float out[n]
//> scratch out
//> launch calibrate<<<n / 256, 256>>>(reading, model, out, 1.5f, 10)
constexpr int CELLS = 160;

__global__ void calibrate(const float* reading, const float* model, float* out, float gain, int sweeps) { // guilty
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = reading[i];
  if (v < 0.0f) {
    float u[CELLS];
#pragma unroll
    for (int k = 0; k < CELLS; ++k) u[k] = model[k] * v;
    for (int s = 0; s < sweeps; ++s) {
#pragma unroll
      for (int k = 1; k < CELLS - 1; ++k) u[k] = 0.5f * (u[k - 1] + u[k + 1]);
    }
    v = u[CELLS / 2];
  }
  out[i] = gain * v;
}

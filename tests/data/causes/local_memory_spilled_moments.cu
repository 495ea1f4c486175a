// First cause: local_memory
// The launch bounds allow 32 registers, so most of the 56 running moments are spilled.
//> let series = simulated ? 256 : 270336
//> let samples = simulated ? 32 : 96
//> buffer float x[samples][series] = uniform(-1, 1)
//> buffer float result[series]
//> scratch result
//> launch moments<<<series / 256, 256>>>(x, result, series, samples)
constexpr int ORDER = 56;

__global__ void __launch_bounds__(256, 8) moments(const float* x, float* result, int series, int samples) { // guilty
  int s = blockIdx.x * blockDim.x + threadIdx.x;
  float m[ORDER] = {}; // guilty
#pragma unroll 1
  for (int t = 0; t < samples; ++t) {
    float v = x[t * series + s];
    float power = 1.0f;
#pragma unroll
    for (int k = 0; k < ORDER; ++k) {
      power *= v;
      m[k] += power; // guilty
    }
  }
  float score = 0.0f;
#pragma unroll
  for (int k = 0; k < ORDER; ++k)
    score += m[k] * m[k];
  result[s] = score;
}

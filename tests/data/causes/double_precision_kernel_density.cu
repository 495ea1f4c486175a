// First cause: double_precision
// The helper takes a double, so it calls the double exponential for float data.
//> let n = simulated ? 512 : 1 << 20
//> buffer float query[n] = uniform(-2, 2)
//> buffer float density[n]
//> fill sample = normal(0, 1)
//> scratch density
//> launch estimate<64><<<n / 256, 256>>>(query, density, 2.0f)
__constant__ float sample[64];

__device__ float gaussian(double u) {
  return exp(-0.5f * u * u); // guilty
}

template <int SAMPLES>
__global__ void estimate(const float* query, float* density, float inv_width) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float x = query[i];
  float sum = 0.0f;
  for (int k = 0; k < SAMPLES; ++k)
    sum += gaussian((x - sample[k]) * inv_width);
  density[i] = sum * inv_width * (0.39894228f / SAMPLES);
}

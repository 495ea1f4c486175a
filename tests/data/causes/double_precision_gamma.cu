// First cause: double_precision
// The exponent is passed as a double, so the double pow runs for every float pixel.
//> let n = simulated ? 1024 : 1 << 24
//> buffer float image[n] = uniform(0.01f, 1)
//> buffer float out[n]
//> scratch out
//> launch encode<<<n / 256, 256>>>(image, out, 0.4545)
__device__ float to_display(double linear, double gamma) {
  return pow(linear, gamma); // guilty
}

__global__ void encode(const float* image, float* out, double gamma) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = image[i];
  out[i] = 255.0f * to_display(v, gamma);
}

// First cause: small_grid, at the launch
// The second pass is a grid-stride loop given only 16 blocks.
//> let n = simulated ? 16384 : 1 << 22
//> buffer float hdr[n] = uniform(0, 8)
//> buffer float ldr[n]
//> scratch hdr, ldr
//> launch expose<<<n / 256, 256>>>(hdr, 0.7f)
//> launch tone_map<<<16, 256>>>(hdr, ldr, n)
__global__ void expose(float* hdr, float stops) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  hdr[i] *= stops;
}

__global__ void tone_map(const float* hdr, float* ldr, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float v = hdr[i];
    ldr[i] = sqrtf(v / (1.0f + v));
  }
}

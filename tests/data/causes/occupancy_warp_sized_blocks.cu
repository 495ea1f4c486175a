// First cause: occupancy, at the launch
// Blocks of one warp fill at most half of an SM, and end faster than new ones can start.
//> let n = simulated ? 2048 : 1 << 24
//> buffer float x[n] = normal(0, 1)
//> buffer float y[n]
//> scratch y
//> launch leaky_relu<<<n / 32, 32>>>(x, y, n, 0.1f)
__global__ void leaky_relu(const float* x, float* y, int n, float slope) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    float v = x[i];
    y[i] = fmaxf(v, slope * v);
  }
}

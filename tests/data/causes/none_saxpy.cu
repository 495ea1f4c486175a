// First cause: none
// Two coalesced loads and a store for each thread keep DRAM busy.
//> let n = simulated ? 4096 : 1 << 26
//> buffer float x[n] = uniform(0, 1)
//> buffer float y[n] = uniform(0, 1)
//> scratch y
//> launch saxpy<<<n / 256, 256>>>(n, 2.0f, x, y)
__global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

// First cause: local_memory
// The degree is known only at run time, so the work array of the de Casteljau steps stays in local memory.
//> let n = simulated ? 512 : 1 << 21
//> buffer float ts[n] = uniform(0, 1)
//> buffer float ys[n]
//> fill control = uniform(-1, 1)
//> scratch ys
//> launch sample_curve<<<n / 256, 256>>>(ts, ys, 20)
__constant__ float control[32];

__device__ float de_casteljau(float t, int degree) {
  float b[32]; // guilty
  for (int k = 0; k <= degree; ++k)
    b[k] = control[k];
  for (int level = degree; level > 0; --level)
    for (int k = 0; k < level; ++k)
      b[k] = fmaf(t, b[k + 1] - b[k], b[k]); // guilty
  return b[0];
}

__global__ void sample_curve(const float* ts, float* ys, int degree) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  ys[i] = de_casteljau(ts[i], degree);
}

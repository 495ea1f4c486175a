// First cause: barrier
// Each power step reduces 1,024 values through ten block-wide barriers, with almost no work between them.
//> let blocks = simulated ? 1 : 1056
//> buffer float diag[blocks][1024] = uniform(0.5f, 1.5f)
//> buffer float vec[blocks][1024] = uniform(0, 1)
//> scratch vec
//> launch power_steps<<<blocks, 1024>>>(diag, vec, simulated ? 8 : 48)
__device__ float block_sum(float v, float* s) {
  int t = threadIdx.x;
  s[t] = v;
  __syncthreads();
#pragma unroll
  for (int half = 512; half > 0; half /= 2) {
    if (t < half) s[t] += s[t + half];
    __syncthreads(); // guilty
  }
  return s[0];
}

__global__ void power_steps(const float* diag, float* vec, int steps) {
  __shared__ float work[2][1024];
  int i = blockIdx.x * 1024 + threadIdx.x;
  float d = diag[i];
  float x = vec[i];
  for (int s = 0; s < steps; ++s) {
    x *= d;
    x *= rsqrtf(block_sum(x * x, work[s & 1]));
  }
  vec[i] = x;
}

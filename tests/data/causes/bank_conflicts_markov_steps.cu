// First cause: bank_conflicts
// Each lane reads its own row of a 64 by 64 shared matrix, so a warp's reads share banks.
//> let chains = simulated ? 8 : 8448
//> buffer float P[64][64] = uniform(0, 1) / 32
//> buffer float state[chains][64] = uniform(0, 1)
//> scratch state
//> launch evolve<64><<<chains / 4, dim3(64, 4)>>>(P, state, simulated ? 8 : 16)
template <int N>
__device__ float row_dot(const float (*m)[N], const float* x, int row, int n) {
  float sum = 0.0f;
  for (int k = 0; k < n; ++k) {
    float w = m[row][k]; // guilty
    sum += w * x[k];
  }
  return sum;
}

template <int N>
__global__ void evolve(const float* P, float* state, int steps) {
  __shared__ float m[N][N];
  __shared__ float x[2][4][N];
  int r = threadIdx.x;
  int c = threadIdx.y;
  for (int k = c; k < N; k += 4) m[k][r] = P[k * N + r];
  float v = state[(blockIdx.x * 4 + c) * N + r];
  for (int s = 0; s < steps; ++s) {
    x[s & 1][c][r] = v;
    __syncthreads();
    v = row_dot<N>(m, x[s & 1][c], r, blockDim.x);
  }
  state[(blockIdx.x * 4 + c) * N + r] = v;
}

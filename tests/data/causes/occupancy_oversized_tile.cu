// First cause: occupancy
// A 47 KiB tile for blocks of 128 threads leaves room for only 16 warps on an SM, and most of it is never used.
//> let n = simulated ? 2048 : 1 << 25
//> buffer float in[n + 2] = uniform(0, 1)
//> buffer float out[n]
//> scratch out
//> launch smooth<<<n / 128, 128>>>(in, out)
#define MAX_TILE 12000

__global__ void smooth(const float* in, float* out) {
  __shared__ float tile[MAX_TILE]; // guilty
  int t = threadIdx.x;
  int i = blockIdx.x * blockDim.x + t;
  float centre = in[i];
  float halo = t < 2 ? in[i + blockDim.x] : 0.0f;
  tile[t] = centre;
  if (t < 2) tile[t + blockDim.x] = halo;
  __syncthreads();
  out[i] = 0.25f * tile[t] + 0.5f * tile[t + 1] + 0.25f * tile[t + 2];
}

// First cause: atomics
// All 256 threads add floats to four shared totals, and retry while they collide.
//> let blocks = simulated ? 2 : 1056
//> let n = blocks * 256 * 8
//> buffer int region[n] = randint(0, 4)
//> buffer float amount[n] = uniform(0, 100)
//> buffer float partial[blocks][4]
//> scratch partial
//> launch group_sum<<<blocks, 256>>>(region, amount, partial, n)
__global__ void group_sum(const int* region, const float* amount, float* partial, int n) {
  __shared__ float total[4];
  if (threadIdx.x < 4) total[threadIdx.x] = 0.0f;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    int r = region[i];
    float a = amount[i];
    atomicAdd(&total[r], a); // guilty
  }
  __syncthreads();
  if (threadIdx.x < 4) partial[blockIdx.x * 4 + threadIdx.x] = total[threadIdx.x];
}

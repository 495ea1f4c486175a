/*
# A dot product

Each level uses the cheapest way that its threads have of working
together: a register for a thread, a tree in shared memory for a block,
and one atomic from each block for the grid. The blocks arrive in any
order, so on a GPU the last digits may differ from run to run.
*/

//> let n = simulated ? 5000 : 1 << 20
//> let blocks = simulated ? 4 : 128
//> cases n = 1, 257
//> cases blocks = 3
//> buffer float a[n] = uniform(0.5, 2)
//> buffer float b[n] = uniform(0.5, 2)
//> buffer float result[1] = 0
//> launch dot<<<blocks, BLOCK>>>(a, b, result, n)
//> expect result = exact_dot(a, b, n) rtol 1e-5
//> require atomics <= 8 * blocks
//> require global_load_sectors <= n / 2 + 16 * blocks
//> require shared_load_requests <= 160 * blocks

constexpr int BLOCK = 256;

__global__ void dot(const float* a, const float* b, float* result,
                    int n) {
  __shared__ float part[BLOCK];
  int t = threadIdx.x;
  float own = 0;
  for (int i = blockIdx.x * BLOCK + t; i < n; i += gridDim.x * BLOCK)
    own += a[i] * b[i];
  part[t] = own;
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) part[t] += part[t + half];
  }
  if (t == 0) atomicAdd(result, part[0]);
}

// The check.
__device__ double exact_dot(const float* a, const float* b, int n) {
  double sum = 0;
  for (int k = 0; k < n; ++k) sum += double(a[k]) * b[k];
  return sum;
}

// First cause: atomics
// Every thread adds its product to one shared float, in place of a reduction.
//> let rows = simulated ? 8 : 4096
//> buffer float a[rows][256] = uniform(-1, 1)
//> buffer float query[256] = uniform(-1, 1)
//> buffer float score[rows]
//> scratch score
//> launch similarities<<<rows, 256>>>(a, query, score)
__device__ void accumulate(float* total, float v) {
  atomicAdd(total, v); // guilty
}

__global__ void similarities(const float* a, const float* query, float* score) {
  __shared__ float dot;
  if (threadIdx.x == 0) dot = 0.0f;
  __syncthreads();
  float product = a[blockIdx.x * 256 + threadIdx.x] * query[threadIdx.x];
  accumulate(&dot, product);
  __syncthreads();
  if (threadIdx.x == 0) score[blockIdx.x] = dot;
}

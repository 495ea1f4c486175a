/*
# Wait for the whole grid

`__syncthreads()` joins only the threads of one block, and other blocks
may not even have started. Launches in one stream run in order, so
`second` sees everything that `first` wrote. Ending a kernel is the
usual way to make a whole grid wait. The other is a cooperative launch
with `grid.sync()`.
*/

//> let n = simulated ? 1000 : 100000
//> cases n = 1, 127, 129
//> let blocks = ceil_div(n, 128)
//> buffer int votes[n] = randint(1, 100)
//> buffer int total[1] = 0
//> buffer float share[n]
//> scratch total
//> launch first<<<blocks, 128>>>(votes, total, share, n)
//> launch second<<<blocks, 128>>>(votes, total, share, n)
//> buffer int all[1] = sum_of(votes, n)  // for the check alone
//> expect share = double(votes[i]) / all[0] rtol 1e-6
//> require global_load_requests <= 24 * blocks

__global__ void first(const int* votes, int* total, float* share, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(total, votes[i]);
}

__global__ void second(const int* votes, int* total, float* share, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) share[i] = float(votes[i]) / total[0];
}

// The check.
__device__ int sum_of(const int* values, int count) {
  int sum = 0;
  for (int k = 0; k < count; ++k) sum += values[k];
  return sum;
}

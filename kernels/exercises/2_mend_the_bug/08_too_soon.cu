/*
# Wait for the whole grid

*After week 11.*

`votes` holds the votes of `n` candidates. `share` should get each one's
fraction of all votes, so that 1, 1 and 2 give 0.25, 0.25 and 0.5.
`total[0]` is work space, and starts as 0.

Two kernels are launched, one after the other in the same stream. Each
has a thread for each candidate, and a few to spare. The author thought
that a barrier would do, and left `second` empty.

The result is right for one block, and wrong for more. Mend it. You may
change both kernels.

## Limits

The limit on loads lets each thread load six times in all, so no thread
can add up all the votes by itself.

## Hint 1

Which threads does `__syncthreads()` wait for? When the first block
divides, how many blocks may have added their votes?

## Hint 2

A launch does not start until the one before it in its stream has
finished. So the gap between the two kernels is a barrier for the whole
grid. What belongs after it?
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
  __syncthreads();
  if (i < n) share[i] = float(votes[i]) / total[0];
}

__global__ void second(const int* votes, int* total, float* share, int n) {
}

// The check.
__device__ int sum_of(const int* values, int count) {
  int sum = 0;
  for (int k = 0; k < count; ++k) sum += values[k];
  return sum;
}

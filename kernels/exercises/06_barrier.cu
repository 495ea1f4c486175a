/*
# Find the broken barrier

Each block of `below_best` finds the highest score in one row, and then stores
how far each score lies below it. The author knew that every round of the tree
needs a barrier, but something is still amiss.

Run it in the simulator: on a GPU, a mistake like this can give wrong results or
hang. Mend the kernel without removing the tree.

## Hint

`__syncthreads()` waits for the whole block. In the first round, which threads
reach the one in the loop? Where do the others go?
*/

//> let rows = simulated ? 8 : 1 << 16
//> buffer int score[rows][WIDTH] = randint(0, 1000)
//> buffer int gap[rows][WIDTH]
//> launch below_best<<<rows, WIDTH>>>(score, gap)
//> expect gap = largest(score + row * WIDTH) - score[i]

constexpr int WIDTH = 128;

__global__ void below_best(const int* score, int* gap) {
  __shared__ int best[WIDTH];
  int t = threadIdx.x, i = blockIdx.x * WIDTH + t;
  int own = score[i];
  best[t] = own;
  for (int half = WIDTH / 2; half > 0; half /= 2) {
    if (t < half) {
      __syncthreads();
      best[t] = max(best[t], best[t + half]);
    }
  }
  __syncthreads();
  gap[i] = best[0] - own;
}

// The check.
__device__ int largest(const int* row) {
  int best = row[0];
  for (int k = 1; k < WIDTH; ++k) best = max(best, row[k]);
  return best;
}

/*
# Find the broken barrier

Every thread of a block must reach the same `__syncthreads()`, so a barrier may
stand under a condition only if the whole block agrees on it. Here the work
stays under `t < half`, and the barrier moves out. The barrier after the loop
makes `best[0]` safe for all to read.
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
    __syncthreads();
    if (t < half) {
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

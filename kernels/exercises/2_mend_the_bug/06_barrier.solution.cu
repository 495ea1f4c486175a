/*
# Find the broken barrier

Every thread of a block must reach the same `__syncthreads()`, so a
barrier may stand under a condition only if the whole block agrees on
it. Here the work stays under `t < half`, and the barrier moves out. The
barrier after the loop makes `part[0]` safe for all to read.
*/

//> let rows = simulated ? 4 : 1 << 14
//> cases rows = 1
//> buffer int score[rows][WIDTH] = randint(1, 1000)
//> buffer int rest[rows][WIDTH]
//> launch others<<<rows, WIDTH>>>(score, rest)
//> expect rest = row_sum(score + row * WIDTH) - score[i]
//> require global_load_requests <= 12 * rows
//> require shared_load_requests <= 100 * rows
//> require atomics <= 4 * rows

constexpr int WIDTH = 128;

__global__ void others(const int* score, int* rest) {
  __shared__ int part[WIDTH];
  int t = threadIdx.x, i = blockIdx.x * WIDTH + t;
  int own = score[i];
  part[t] = own;
  for (int half = WIDTH / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) {
      part[t] += part[t + half];
    }
  }
  __syncthreads();
  rest[i] = part[0] - own;
}

// The check.
__device__ int row_sum(const int* row) {
  int sum = 0;
  for (int k = 0; k < WIDTH; ++k) sum += row[k];
  return sum;
}

/*
# Share a row

The kernel has the three steps of most that use shared memory: load
together, wait at a barrier, and then read what others loaded. The spare
threads load nothing, but leave only after the barrier. The loop stops
at `width`, because the rest of `line` was never set.
*/

//> let rows = simulated ? 6 : 1 << 14
//> let width = 100
//> cases width = 1, 33, 128
//> buffer int score[rows][width] = randint(-100, 100)
//> buffer int place[rows][width]
//> launch places<<<rows, BLOCK>>>(score, place, width)
//> expect place = 1 + higher(score + row * width, width, score[i])
//> require global_load_requests <= 12 * rows
//> require global_store_requests <= 12 * rows

constexpr int BLOCK = 128;

__global__ void places(const int* score, int* place, int width) {
  __shared__ int line[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * width + t;
  if (t < width) line[t] = score[i];
  __syncthreads();
  if (t >= width) return;
  int ahead = 0;
  for (int k = 0; k < width; ++k) ahead += line[k] > line[t];
  place[i] = 1 + ahead;
}

// The check.
__device__ int higher(const int* values, int count, int than) {
  int found = 0;
  while (count-- > 0) found += values[count] > than;
  return found;
}

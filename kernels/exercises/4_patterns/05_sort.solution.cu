/*
# Sort a row

Spare threads bring a key that is larger than any real one, so those end
up at the back and are never stored. In a step, every place belongs to
one pair, and one thread handles that pair. So threads cannot clash
within a step, and one barrier between steps is enough.
*/

//> let rows = simulated ? 2 : 1024
//> let width = 128
//> cases width = 1, 33, 127
//> buffer int keys[rows][width] = randint(0, 1024)
//> launch sort_rows<<<rows, BLOCK>>>(keys, width)
//> expect keys = in_order(col, keys + row * width, width)
//> require global_load_requests <= 12 * rows
//> require shared_load_requests <= 480 * rows
//> require instructions <= 12000 * rows

constexpr int BLOCK = 128;

__global__ void sort_rows(int* keys, int width) {
  __shared__ int line[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * width + t;
  line[t] = t < width ? keys[i] : 1024;
  for (int size = 2; size <= BLOCK; size *= 2) {
    for (int gap = size / 2; gap > 0; gap /= 2) {
      __syncthreads();
      int other = t ^ gap;
      if (t < other) {
        int low = min(line[t], line[other]);
        int high = max(line[t], line[other]);
        bool rising = (t & size) == 0;
        line[t] = rising ? low : high;
        line[other] = rising ? high : low;
      }
    }
  }
  __syncthreads();
  if (t < width) keys[i] = line[t];
}

// The check: the largest value that has at most `place` keys below it.
__device__ int in_order(int place, const int* row, int width) {
  int value = 0;
  for (int bit = 512; bit > 0; bit /= 2) {
    int below = 0;
    for (int k = 0; k < width; ++k) below += row[k] < value + bit;
    if (below <= place) value += bit;
  }
  return value;
}

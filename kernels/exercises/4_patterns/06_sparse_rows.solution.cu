/*
# A sparse matrix times a vector

The lanes of a warp take neighbouring entries of one row, so `value` and
`column` are read in whole sectors. Five shuffles then add up the 32
parts, with no shared memory and no barrier. A spare warp leaves as a
whole, so no shuffle misses a lane. For rows of only a few entries, a
thread for each row would be the better choice.
*/

//> let rows = simulated ? 50 : 50000
//> cases rows = 1, 5
//> let columns = 2000
//> let room = 48 * (rows + 2)
//> buffer int cut[rows + 2] = i == 0 ? 0 : 48 * i + randint(0, 48)
//> buffer int start[rows + 1] = cut[i % 7 == 3 ? i + 1 : i]
//> buffer int column[room] = randint(0, columns)
//> buffer float value[room] = uniform(1, 2)
//> buffer float x[columns] = uniform(1, 2)
//> buffer float y[rows]
//> launch multiply<<<ceil_div(rows, 4), 128>>>( \
//>     start, column, value, x, y, rows)
//> expect y = entries(start[i], start[i + 1], column, value, x)
//> require global_load_sectors <= 2 * room
//> require atomics <= rows

__global__ void multiply(const int* start, const int* column,
                         const float* value, const float* x, float* y,
                         int rows) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  int row = thread / 32, lane = thread % 32;
  if (row >= rows) return;
  int end = start[row + 1];
  float sum = 0;
  for (int k = start[row] + lane; k < end; k += 32)
    sum += value[k] * x[column[k]];
  for (int d = 16; d > 0; d /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, d);
  if (lane == 0) y[row] = sum;
}

// The check.
__device__ double entries(int from, int to, const int* column,
                          const float* value, const float* x) {
  double total = 0;
  for (; from < to; ++from) total += double(value[from]) * x[column[from]];
  return total;
}

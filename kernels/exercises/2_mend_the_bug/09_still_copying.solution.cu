/*
# The copy has not arrived

At the wait, the newest batch is the next row and the one before it is
this row. So one batch may still be on its way, and no more. The last
pass commits an empty batch to keep that true. A wait covers only the
thread's own copies, so the barrier must come after it: then every
thread has waited before any reads.
*/

//> let rows = simulated ? 6 : 1000
//> cases rows = 1, 3
//> buffer int x[rows][WIDTH] = randint(0, 1000000)
//> buffer int y[rows][WIDTH]
//> launch rotate<<<1, WIDTH>>>(x, y, rows)
//> expect y = x[row * WIDTH + (col + 1) % WIDTH]
//> require global_load_requests <= 4 * rows + 4
//> require shared_load_requests >= 4 * rows

#include <cuda_pipeline_primitives.h>

constexpr int WIDTH = 128;

__global__ void rotate(const int* x, int* y, int rows) {
  __shared__ int line[2][WIDTH];
  int t = threadIdx.x;
  __pipeline_memcpy_async(&line[0][t], &x[t], sizeof(int));
  __pipeline_commit();
  for (int r = 0; r < rows; ++r) {
    if (r + 1 < rows)
      __pipeline_memcpy_async(&line[(r + 1) % 2][t],
                              &x[(r + 1) * WIDTH + t], sizeof(int));
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    y[r * WIDTH + t] = line[r % 2][(t + 1) % WIDTH];
    __syncthreads();
  }
}

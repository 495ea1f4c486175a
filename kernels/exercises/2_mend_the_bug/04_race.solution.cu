/*
# Find the race

A thread reads an element that a thread of another warp writes, and
warps run in no fixed order. No thread passes `__syncthreads()` until
the whole block has reached it, so the row is complete before anyone
reads it.
*/

//> let rows = simulated ? 8 : 1 << 16
//> cases rows = 1
//> buffer int picture[rows][WIDTH] = randint(0, 1 << 24)
//> launch mirror<<<rows, WIDTH>>>(picture)
//> expect picture = picture[row * WIDTH + WIDTH - 1 - col]
//> require global_store_requests <= 12 * rows

constexpr int WIDTH = 128;

__global__ void mirror(int* picture) {
  __shared__ int line[WIDTH];
  int t = threadIdx.x, i = blockIdx.x * WIDTH + t;
  line[t] = picture[i];
  __syncthreads();
  picture[i] = line[WIDTH - 1 - t];
}

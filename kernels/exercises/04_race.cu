/*
# Find the race

Each block of `mirror` should reverse one row of a picture, in place. It copies
the row into shared memory, and reads it back from the other end.

On a GPU, the result depends on which warp happens to run first. Run it in the
simulator, see which two threads clash, and make the kernel right for every
order.

## Hint

Thread 0 reads what thread 127 writes, and they are in different warps. What
makes one wait for the other?
*/

//> let rows = simulated ? 8 : 1 << 16
//> buffer int picture[rows][WIDTH] = i
//> launch mirror<<<rows, WIDTH>>>(picture)
//> expect picture = picture[row * WIDTH + WIDTH - 1 - col]

constexpr int WIDTH = 128;

__global__ void mirror(int* picture) {
  __shared__ int line[WIDTH];
  int t = threadIdx.x, i = blockIdx.x * WIDTH + t;
  line[t] = picture[i];
  picture[i] = line[WIDTH - 1 - t];
}

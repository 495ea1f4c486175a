/*
# Find the race

*After week 5.*

Each block of `mirror` should reverse one row of a picture, in place, so
that 1 2 3 4 becomes 4 3 2 1. A row has `WIDTH` pixels, and a block has
a thread for each. It copies the row into shared memory, and reads it
back from the other end.

On a GPU, the result depends on which warp happens to run first. That is
a **race**. Run the file in the simulator, see which two threads clash,
and make the kernel right for every order.

## Limits

The limit on stores asks that all threads share the work: a warp that
stores together makes one request, and a thread that stores alone makes
one for each element.

## Hint 1

Thread 0 reads what thread 127 writes, and they are in different warps.
What if thread 127 has not started yet?

## Hint 2

`__syncthreads()` holds each thread until the whole block has reached
it. Between which two lines must the row be complete?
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
  picture[i] = line[WIDTH - 1 - t];
}

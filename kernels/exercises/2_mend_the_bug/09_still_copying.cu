/*
# The copy has not arrived

*After week 12.*

`rotate` should move every row of `x` one place to the left, so that 1 2
3 4 becomes 2 3 4 1, and store it in `y`. A row has `WIDTH` elements.
One block, with a thread for each element, goes through all `rows` rows.

It has two buffers in shared memory. While it works on one row, an
**asynchronous copy** fetches the next into the other buffer.

- `__pipeline_memcpy_async` starts a copy, and returns at once.
- `__pipeline_commit()` makes a batch of the copies that this thread has
  started since its last commit.
- `__pipeline_wait_prior(N)` waits until all but this thread's `N`
  newest batches have arrived.

The kernel reads a row before it is sure to be there. Mend it. Try to
wait only for the row that is needed, so that the next one still travels
meanwhile.

## Limits

The limits ask that each row is loaded just once, and is read from
shared memory. They cannot tell whether a copy is asynchronous, or how
long you wait, so compare that with the solution.

## Hint 1

At the wait, how many batches may be on their way? Which of them holds
row `r`?

## Hint 2

A thread waits only for its own copies, but it reads an element that its
neighbour copied. There are two things to mend: the number in the wait,
and the order of two lines.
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
    __syncthreads();
    __pipeline_wait_prior(2);
    y[r * WIDTH + t] = line[r % 2][(t + 1) % WIDTH];
    __syncthreads();
  }
}

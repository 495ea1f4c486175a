/*
# Scan

<!-- open: variant doubling, pane Buffers -->

A **scan** gives running totals, so 3, 1, 4, 1 becomes 3, 4, 8, 9.

$$y_i = x_0 + x_1 + \dots + x_i$$

It is how threads find where to write when each has a different amount
of output. Here each block scans one row of 512 numbers.

Every total depends on the one before, so the job looks serial.
`each_alone` gets round that by force: every thread adds up all that
comes before it, and the last has 512 numbers to add.

In `doubling`, the threads share their work. Each adds the total from 1
place to its left, then from 2 places, then 4, and so on.

![Each round doubles the stretch that a total covers, and the number of finished totals.](figures/scan.svg)

Nine rounds cover the row, and the scan is several times faster. A round
needs two barriers: all must write before any reads, and all must read
before any writes again.

This scan is **inclusive**, because $y_i$ includes $x_i$. An
**exclusive** scan leaves it out, and gives 0, 3, 4, 8.

## Try this

- [ ] Change `d < WIDTH` to `d < 8` and run, so that there are only
  three rounds. Which is the first wrong total, and what does it hold?
  Undo that.
  <!-- done: code has "d < 8" and doubling is wrong -->
- [ ] Delete the second `__syncthreads();` and run. Which write comes
  too early for which read? Undo that.
  <!-- done: doubling has race -->
- [ ] Make the scan exclusive. Change `WIDTH, col)` in the `expect` line
  to `WIDTH, col - 1)`, and mend the last line of `doubling` so that it
  passes. `each_alone` may stay wrong. Undo that when you are done.
  <!-- done: code has "col - 1" and doubling is correct -->

## Hint 1

After three rounds, a total covers its own value and the 7 before it.

## Hint 2

The exclusive total is the inclusive one without the thread's own value,
which is still in `x[start + t]`.
*/

//> let rows = simulated ? 2 : 1 << 14
//> buffer int x[rows][WIDTH] = randint(0, 10)
//> buffer int totals[rows][WIDTH]
//> variant each_alone
//> launch each_alone<<<rows, WIDTH>>>(x, totals)
//> variant doubling
//> launch doubling<<<rows, WIDTH>>>(x, totals)
//> expect totals = sum_up_to(x + row * WIDTH, col)
//> work bytes = 8.0 * rows * WIDTH
//> show totals as table

constexpr int WIDTH = 512;

__device__ int sum_up_to(const int* row, int last) {
  int sum = 0;
  for (int k = 0; k <= last; ++k) sum += row[k];
  return sum;
}

__global__ void each_alone(const int* x, int* totals) {
  int t = threadIdx.x, start = blockIdx.x * WIDTH;
  totals[start + t] = sum_up_to(x + start, t);
}

__global__ void doubling(const int* x, int* totals) {
  __shared__ int part[WIDTH];
  int t = threadIdx.x, start = blockIdx.x * WIDTH;
  int sum = x[start + t];
  for (int d = 1; d < WIDTH; d *= 2) {
    part[t] = sum;
    __syncthreads();
    if (t >= d) sum += part[t - d];
    __syncthreads();
  }
  totals[start + t] = sum;
}

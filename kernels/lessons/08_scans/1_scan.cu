/*
# Scan

A **scan** gives running totals: 3, 1, 4, 1 becomes 3, 4, 8, 9. It is how
threads find where to write when each has a different amount of output. Here
each block scans one row of 512 numbers.

Every total depends on the one before, so the job looks serial. `each_alone`
gets round that by force: every thread adds up all that comes before it, and
the last has 512 numbers to add.

In `doubling`, the threads share their work. Each adds the total from 1 place to
its left, then from 2 places, then 4, and so on. Every round doubles the stretch
that a total covers, so 9 rounds cover the row, and the scan is several times
faster.

A round needs two barriers: all must write before any reads, and all must read
before any writes again.

## Try this

- Fill `x` with 1, and watch shared memory after each round.
- Remove the second barrier. Which two threads does the simulator name?
- Make the scan exclusive, so that 3, 1, 4, 1 becomes 0, 3, 4, 8.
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

/*
# A work-efficient scan

<!-- open: variant tree, pane Buffers -->

One thread scans $n$ values with $n - 1$ additions. `doubling` needs
about $n \log_2 n$. A parallel method is **work-efficient** if its work
is only a constant times that of the serial one.

`tree` is Brent and Kung's method. On the way up it sums pairs, then
fours, and so on, as a reduction does. On the way down it hands finished
totals to the places in between. That takes fewer than $2n$ additions.

![The tree for 8 values. Each slanted line is an addition.](figures/work_efficient_scan.svg)

Yet on a GPU, `tree` is slower than `doubling`. It has nearly twice the
rounds, and every warp goes through each of them, even with nothing to
add. Its strides cause bank conflicts too.

| 512 values | Additions | Rounds |
|---|--:|--:|
| `doubling` | 4,097 | 9 |
| `tree` | 1,013 | 17 |
| `serial_first` | 1,665 | 7 |

`serial_first` saves work in a way that suits the hardware. Each thread
scans 4 neighbouring values in its registers, with no barrier. The block
then scans only the threads' sums, and each thread adds what came before
it. This is more than twice as fast as `doubling`.

## Try this

- [ ] Change `d = WIDTH / 4` to `d = 0` and run, so that `tree` only
  goes up. At which places is the total already right? Undo that.
  <!-- done: code has "d = 0" and tree is wrong -->
- [ ] Run again, and open the Counts pane. Which lines of `tree` have
  bank conflicts, and why does `doubling` have none?
  <!-- done: viewing Counts and tree is correct -->
- [ ] Change `1 << 2` to `1 << 3` and run, so that a thread takes 8
  values. On an H200 that doubles the time of `serial_first`. Which of
  its counts have grown?
  <!-- done: changed each and serial_first.global_store_sectors == 512 -->

## Hint 1

Follow the figure to the end of the way up. Which places have heard from
place 0?

## Hint 2

With 8 values for each thread, neighbouring lanes are 32 bytes apart. So
each lane of a request touches a sector of its own.
*/

//> let rows = simulated ? 1 : 1 << 15
//> buffer int x[rows][WIDTH] = randint(0, 10)
//> buffer int totals[rows][WIDTH]
//> variant doubling
//> launch doubling<1><<<rows, WIDTH>>>(x, totals)
//> variant tree
//> launch tree<<<rows, WIDTH>>>(x, totals)
//> variant serial_first
//> let each = 1 << 2  // 0 to 4
//> launch doubling<each><<<rows, WIDTH / each>>>(x, totals)
//> expect totals = sum_up_to(x + row * WIDTH, col)
//> work bytes = 8.0 * rows * WIDTH
//> show totals as plot

constexpr int WIDTH = 512;

__global__ void tree(const int* x, int* totals) {
  __shared__ int part[WIDTH];
  int t = threadIdx.x, i = blockIdx.x * WIDTH + t;
  part[t] = x[i];
  for (int d = 1; d < WIDTH; d *= 2) {  // up
    __syncthreads();
    int to = (t + 1) * 2 * d - 1;
    if (to < WIDTH) part[to] += part[to - d];
  }
  for (int d = WIDTH / 4; d > 0; d /= 2) {  // down
    __syncthreads();
    int from = (t + 1) * 2 * d - 1;
    if (from + d < WIDTH) part[from + d] += part[from];
  }
  __syncthreads();
  totals[i] = part[t];
}

// Each thread looks after EACH neighbouring values.
template <int EACH>
__global__ void doubling(const int* x, int* totals) {
  __shared__ int part[WIDTH / EACH];
  int t = threadIdx.x, first = blockIdx.x * WIDTH + t * EACH;
  int own[EACH], sum = 0;
  for (int k = 0; k < EACH; ++k) {
    sum += x[first + k];
    own[k] = sum;
  }
  for (int d = 1; d < WIDTH / EACH; d *= 2) {
    part[t] = sum;
    __syncthreads();
    if (t >= d) sum += part[t - d];
    __syncthreads();
  }
  int before = sum - own[EACH - 1];
  for (int k = 0; k < EACH; ++k) totals[first + k] = before + own[k];
}

// The check.
__device__ int sum_up_to(const int* row, int last) {
  int sum = 0;
  for (int k = 0; k <= last; ++k) sum += row[k];
  return sum;
}

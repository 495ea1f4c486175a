/*
# A scan of many blocks

*After week 8.*

Store in `y` the inclusive scan of the `n` integers in `x`, so that 3 1
4 1 gives 3 4 8 9. The array is longer than a block, so the job takes
three launches, with `BLOCK` threads in each block.

1. `scan_parts` has a thread for each element. Each block scans its own
   part into `y`, and stores that part's sum in `totals`.
2. `scan_totals` is one block. It scans the `blocks` totals in place.
   There are at most `BLOCK` of them.
3. `add_offsets` has a thread for each element again, and finishes `y`.

![Each part is scanned alone, and then gets the sum of the parts before it](figures/long_scan.svg)

Write all three. `block_scan` is there for you to call. It has barriers,
so all threads of a block must call it, even the spare ones. Only `y` is
checked.

## Limits

The limit on loads lets each thread load about five times in all. So the
threads cannot each add up all the earlier elements or totals.

## Hint 1

A spare thread can give `block_scan` a 0. The block's last thread then
gets the sum of the whole part, even if the part is short.

## Hint 2

After the second kernel, `totals[b]` is the sum of parts 0 to `b`. Block
`b` lacks the sum of the parts before its own. Where is that, and what
about block 0?
*/

//> let n = simulated ? 1200 : 4096
//> cases n = 1, 63, 65, 4095
//> let blocks = ceil_div(n, BLOCK)
//> buffer int x[n] = randint(1, 1000)
//> buffer int y[n]
//> buffer int totals[blocks]
//> scratch totals
//> launch scan_parts<<<blocks, BLOCK>>>(x, y, totals, n)
//> launch scan_totals<<<1, BLOCK>>>(totals, blocks)
//> launch add_offsets<<<blocks, BLOCK>>>(y, totals, n)
//> expect y = sum_of(x, i + 1)
//> require global_load_requests <= 10 * blocks + 4

constexpr int BLOCK = 64;

// Gives thread t the sum of the values of threads 0 to t.
__device__ int block_scan(int value) {
  __shared__ int passed[BLOCK];
  for (int d = 1; d < BLOCK; d *= 2) {
    passed[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x >= d) value += passed[threadIdx.x - d];
    __syncthreads();
  }
  return value;
}

__global__ void scan_parts(const int* x, int* y, int* totals, int n) {
  // Your code here.
}

__global__ void scan_totals(int* totals, int blocks) {
  // Your code here.
}

__global__ void add_offsets(int* y, const int* totals, int n) {
  // Your code here.
}

// The check.
__device__ int sum_of(const int* values, int count) {
  int sum = 0;
  for (int k = 0; k < count; ++k) sum += values[k];
  return sum;
}

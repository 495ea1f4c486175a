/*
# A scan across many blocks

<!-- open: variant three_steps, pane Buffers -->

A block can scan an array of any length, 256 values at a time. It only
has to remember the sum of all that it has seen, which is called the
**carry**. `one_block` does so, but it keeps just one SM busy.

To use the whole GPU, cut the array into a section for each block. Now
each block needs a carry to start from: the sum of all sections before
its own. Those carries are themselves a scan, of the sections' sums.

![Three sections of three values each.](figures/multi_block_scan.svg)

`three_steps` has a launch for each step, since the end of a launch is a
barrier for the whole grid.

1. Each block adds up its section, and writes the result to `sums`.
2. One block scans `sums` into `ends`. That is a small job.
3. Each block scans its section, starting where the section before it
   ends.

The same kernel does steps 2 and 3. The input is read twice, so the scan
moves 12 bytes for each value where 8 would do. Even so, on a large GPU
it is hundreds of times faster than `one_block`.

Libraries such as CUB avoid the second read. Their blocks publish their
sums while they run, and each looks back at those of earlier blocks.

## Try this

- [ ] Change `b > 0 ? ends[b - 1] : 0` to `0` and run. Explain the shape
  of the plot of `totals`. Why is `one_block` still right? Undo that.
  <!-- done: code has "carry = 0" and three_steps is wrong -->
- [ ] Change `length, ends)` in the last launch to `length, sums)` and
  run, so that step 2 goes unused. How many sections are still right?
  Undo that.
  <!-- done: code has "totals, length, sums)" and three_steps is wrong -->
- [ ] Run again, open the Counts pane, and note the instructions. Then
  choose `one_block`. It does less work, so why is it slower?
  <!-- done: viewing Counts and chose one_block and all is correct -->

## Hint 1

Block 0 needs no carry. Block 1 needs the sum of section 0 alone. What
does block 2 need?

## Hint 2

The counts add up the work of all blocks. They do not show how many SMs
share that work.
*/

//> let blocks = simulated ? 8 : 1024
//> let length = simulated ? 512 : 16384
//> let n = blocks * length
// The answer is made first, and x from its differences.
//> buffer int answer[n] = 5 * i + randint(0, 5)
//> buffer int x[n] = answer[i] - (i > 0 ? answer[i - 1] : 0)
//> buffer int totals[n]
//> buffer int sums[blocks] = 0
//> buffer int ends[blocks] = 0
//> scratch sums, ends
//> variant one_block
//> launch scan<<<1, BLOCK>>>(x, totals, n, nullptr)
//> variant three_steps
//> launch add_up<<<blocks, BLOCK>>>(x, sums, length)
//> launch scan<<<1, BLOCK>>>(sums, ends, blocks, nullptr)
//> launch scan<<<blocks, BLOCK>>>(x, totals, length, ends)
//> expect totals = answer[i]
//> work bytes = 8.0 * n
//> show totals as plot

constexpr int BLOCK = 256;

// Gives the sum of the values of threads 0 to t, and the block's sum.
__device__ int scan_block(int value, int& block_sum) {
  __shared__ int part[BLOCK];
  int t = threadIdx.x;
  for (int d = 1; d < BLOCK; d *= 2) {
    part[t] = value;
    __syncthreads();
    if (t >= d) value += part[t - d];
    __syncthreads();
  }
  __shared__ int last;
  if (t == BLOCK - 1) last = value;
  __syncthreads();
  block_sum = last;
  return value;
}

__global__ void add_up(const int* x, int* sums, int length) {
  int b = blockIdx.x, own = 0, block_sum;
  for (int k = threadIdx.x; k < length; k += BLOCK)
    own += x[b * length + k];
  scan_block(own, block_sum);
  if (threadIdx.x == 0) sums[b] = block_sum;
}

// Each block scans its own section, BLOCK values at a time.
__global__ void scan(const int* x, int* totals, int length,
                     const int* ends) {
  int b = blockIdx.x, block_sum;
  int carry = b > 0 ? ends[b - 1] : 0;
  for (int done = 0; done < length; done += BLOCK) {
    int k = done + threadIdx.x, i = b * length + k;
    int sum = scan_block(k < length ? x[i] : 0, block_sum);
    if (k < length) totals[i] = carry + sum;
    carry += block_sum;
  }
}

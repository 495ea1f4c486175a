/*
# Threads and blocks
<!-- open: variant many_blocks, pane Buffers -->

A GPU is fast because it does thousands of small jobs at once. You write
one function, called a **kernel**, and mark it `__global__`. Many
**threads** then run that same function, each on its own part of the
data.

Starting a kernel is called a **launch**. The launch `<<<4, 32>>>`
starts 4 **blocks** of 32 threads each. All the blocks together are the
**grid**.

A thread finds its part of the data from three built-in values:

| Value | Meaning |
|---|---|
| `blockIdx.x` | Which block it is in |
| `blockDim.x` | How many threads a block has |
| `threadIdx.x` | Its place in its block |

It skips the threads of all earlier blocks, and adds its own place. That
gives an index `i` which no other thread has.

![Thread 1 of block 2 skips two blocks of four, so its index is 9.](figures/threads.svg)

The comments that start with `//>` tell Kernelpad what to run. Here they
make three arrays, called **buffers**, and launch the kernel in two
ways, called **variants**. Each thread writes down its three numbers.
Press Ctrl+Return to run. With no GPU, a simulator runs the kernel. It
also finds mistakes that a GPU hides, so choose it in the top bar for
this course's tasks, even if you have a GPU.

## Try this

- [ ] The Buffers pane plots `thread_of`, with one tooth for each block.
  Drag the slider `threads` to 16; the arrow keys move it by one. How
  many teeth are there now?
  <!-- done: changed threads and ran -->
- [ ] Delete `blockIdx.x * blockDim.x +` from the kernel and run. Why is
  one variant still correct? Undo that with Ctrl+Z.
  <!-- done: one_block is correct and many_blocks is wrong -->
- [ ] Delete the `//` before `printf` and run. The Output pane gets a
  line from every thread. On a GPU, the blocks may print in any order.
  <!-- done: printed "has index" -->

## Hint

What is `blockIdx.x` when there is only one block? With several blocks,
which elements does each of them write now?
*/

//> let n = 128
//> let threads = 32  // 8 to 64
//> let blocks = ceil_div(n, threads)  // n / threads, rounded up
//> buffer int block_of[n] = 0
//> buffer int thread_of[n] = 0
//> buffer int index_of[n]
//> variant one_block
//> launch who<<<1, n>>>(block_of, thread_of, index_of, n)
//> variant many_blocks
//> launch who<<<blocks, threads>>>(block_of, thread_of, index_of, n)
//> expect index_of = i
//> scratch block_of, thread_of  // to look at, not to check
//> show thread_of as plot

__global__ void who(int* block_of, int* thread_of, int* index_of,
                    int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    block_of[i] = blockIdx.x;
    thread_of[i] = threadIdx.x;
    index_of[i] = i;
    // printf("Thread %d has index %d\n", threadIdx.x, i);
  }
}

/*
# Threads and indexing

A kernel is a function that many threads run at once. The launch
`<<<blocks, threads>>>` starts a **grid** of blocks, each with the same number
of threads. The hardware runs each block in **warps** of 32 threads, and a
thread's place in its warp is its **lane**.

Every thread runs the same code, so it must work out which part of the job is
its own. It knows its block, `blockIdx.x`, its place in that block,
`threadIdx.x`, and the size of a block, `blockDim.x`. Skip the threads of all
earlier blocks, add your own place, and you have an index that no other thread
has.

The variants cut 128 elements into blocks in two ways. `thread_of` starts again
from 0 in each block, but `index_of` is the same in both.

## Try this

- Drag `threads`, and watch the teeth in the plot of `thread_of`.
- Change the index to `threadIdx.x` alone. Which variant is still correct?
- Print from each thread with `printf("%d\n", i)`. Is the order promised?
*/

//> let n = 128
//> let threads = 32  // 1 to 128
//> buffer int block_of[n]
//> buffer int thread_of[n]
//> buffer int index_of[n]
//> scratch block_of, thread_of  // only to look at: they differ between the variants
//> variant one_block
//> launch who_am_i<<<1, n>>>(block_of, thread_of, index_of, n)
//> variant many_blocks
//> launch who_am_i<<<ceil_div(n, threads), threads>>>( \
//>     block_of, thread_of, index_of, n)
//> expect index_of = i
//> show thread_of as plot

__global__ void who_am_i(int* block_of, int* thread_of, int* index_of, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    block_of[i] = blockIdx.x;
    thread_of[i] = threadIdx.x;
    index_of[i] = i;
  }
}

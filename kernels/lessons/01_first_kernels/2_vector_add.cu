/*
# From a loop to a kernel
<!-- open: variant thread_each, pane Warps -->

On a CPU you add two vectors with a loop:

$$c_i = a_i + b_i$$

That loop also runs on a GPU, as `one_thread` shows. But a single GPU
thread is slow. It spends nearly all its time waiting for memory, while
the rest of the chip is idle.

No turn of this loop needs another, so each can have a thread of its
own. In `thread_each` the loop's body has become the kernel, and its
counter has become the thread's index. Thousands of threads now wait for
memory together, and the sums are done thousands of times as fast on a
large GPU.

All blocks have the same size, and `n` is seldom a multiple of it. So
the launch rounds the number of blocks up, with `ceil_div`. The
**guard**, `if (i < n)`, keeps the spare threads of the last block away
from memory that is not theirs.

![Ten elements need three blocks of four. The guard stops two threads.](figures/guard.svg)

The GPU runs a block's threads in groups of 32, called **warps**. The
threads of a warp carry out each instruction together, and a thread's
place in its warp is its **lane**. The Warps pane follows one warp, step
by step.

## Try this

- [ ] Put the caret on the line `float left = a[i];` and press Ctrl+F10.
  The Warps pane steps to that line, where 32 lanes load 32 elements.
  <!-- done: at "float left = a[i]" -->
- [ ] Change `if (i < n)` to `if (true)` and run in the simulator. Which
  thread is caught, and at which element? Undo that.
  <!-- done: thread_each has out_of_bounds -->
- [ ] Change `ceil_div(n, 256)` to `n / 256` and run. Predict first how
  many elements are never written. Undo that.
  <!-- done: code has "n / 256" and thread_each is wrong -->

## Hint

In the simulator `n` is 1,000. Dividing integers rounds down, so how
many blocks are there, and how many threads?
*/

//> let n = simulated ? 1000 : 250000
//> buffer float a[n] = uniform(-1, 1)
//> buffer float b[n] = uniform(-1, 1)
//> buffer float c[n]
//> variant one_thread
//> launch add_all<<<1, 1>>>(a, b, c, n)
//> variant thread_each
//> launch add_one<<<ceil_div(n, 256), 256>>>(a, b, c, n)
//> expect c = a[i] + b[i]
//> work bytes = 12.0 * n, flops = n

__global__ void add_all(float* a, float* b, float* c, int n) {
  for (int i = 0; i < n; ++i) c[i] = a[i] + b[i];
}

__global__ void add_one(float* a, float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    float left = a[i];
    float right = b[i];
    c[i] = left + right;
  }
}

/*
# Grid-stride loops

With one thread for each element, the size of the data fixes the size of the
grid. A **grid-stride loop** sets them free of each other. Each thread starts
at its own index, then jumps ahead by the number of threads in the whole grid,
until it passes the end. On every trip, neighbouring threads still touch
neighbouring elements.

All three variants run the same kernel, and it is correct for any grid. Only
the speed changes. A block runs on one **streaming multiprocessor** (SM), and a
GPU has tens or hundreds of them. Eight blocks are several times faster than
one, and enough blocks to fill every SM are several times faster again.

## Try this

- On a GPU, drag `blocks` down from 1024. Where does the time start to rise?
  Compare that with the number of SMs.
- Launch `<<<1, 1>>>` in the simulator: a handy way to rule out a race.
- Make the stride `blockDim.x`. Why is `one_block` still correct?
*/

//> let n = simulated ? 10000 : 8000000
//> let blocks = simulated ? 32 : 1024  // 1 to 1024
//> buffer float x[n] = uniform(-1, 1)
//> variant one_block
//> launch scale<<<1, 256>>>(x, 3, n)
//> variant eight_blocks
//> launch scale<<<8, 256>>>(x, 3, n)
//> variant many_blocks
//> launch scale<<<blocks, 256>>>(x, 3, n)
//> expect x = 3 * x[i]
//> work bytes = 8.0 * n, flops = n

__global__ void scale(float* x, float factor, int n) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  int stride = gridDim.x * blockDim.x;
  for (int i = first; i < n; i += stride) {
    float value = x[i];
    x[i] = factor * value;
  }
}

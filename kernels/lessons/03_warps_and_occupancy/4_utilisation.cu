/*
# What "100 % utilisation" means
<!-- open: variant one_block, pane Counts -->

The Monitor page and the tool `nvidia-smi` show a figure called
**utilisation**. It is the share of recent time in which *any* kernel
was running. It says nothing about how much of the GPU that kernel used.

![Both GPUs are always running a kernel, so both read 100 %.](figures/utilisation.svg)

`one_block` keeps a single SM at work and leaves all the others idle.
While it runs, there is always a kernel on the GPU, so utilisation is
100 %.

`whole_gpu` spreads exactly the same arithmetic over every SM, and is
tens or hundreds of times as fast. But the figure has no higher to go.

Low utilisation does tell you something: the GPU is waiting to be given
work. High utilisation does not show that a kernel is good. For that,
count its floating-point operations, or **FLOPs**, and compare its FLOPs
a second with what the card can do. On a GPU, Result does this from the
`work` line.

## Try this

- [ ] Open the Occupancy pane, and put the caret on each `launch` line.
  Occupancy does not tell the two apart either. Why not?
  <!-- done: viewing Occupancy -->
- [ ] Change `<<<1, 256>>>` to `<<<1, 1>>>`, and run in the simulator.
  In the Counts pane, how many lanes of `one_block` are active now? What
  would utilisation read on a GPU? Undo that.
  <!-- done: code has "<<<1, 1>>>" and one_block is correct -->
- [ ] Divide the time of `whole_gpu` by the original time of
  `one_block`. What share of the GPU's speed did "100 %" stand for?

## Hint 1

The Occupancy pane says how many warps *could* fit on an SM. It does not
ask whether the grid has enough blocks to put them there.

## Hint 2

One SM of an H100's 132 is under 1 %. The share is lower still, because
eight warps are too few to hide even that SM's waits.
*/

//> let n = simulated ? 1 << 12 : 1 << 22
//> let steps = simulated ? 16 : 2000
//> buffer float x[n] = uniform(0, 1)
//> buffer float y[n]
//> variant one_block
//> launch busy<<<1, 256>>>(x, y, n, steps)
//> variant whole_gpu
//> launch busy<<<n / 256, 256>>>(x, y, n, steps)
//> expect y = churn(x[i], steps)
//> work bytes = 8.0 * n, flops = 2.0 * steps * n

__device__ float churn(float value, int steps) {
  for (int k = 0; k < steps; ++k) value = value * 0.9999f + 0.0001f;
  return value;
}

__global__ void busy(const float* x, float* y, int n, int steps) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = first; i < n; i += gridDim.x * blockDim.x) {
    float value = x[i];
    y[i] = churn(value, steps);
  }
}

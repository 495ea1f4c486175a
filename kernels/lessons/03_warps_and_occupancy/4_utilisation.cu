/*
# What "100 % utilisation" means

The Monitor page and `nvidia-smi` show a figure called **utilisation**. It is
the share of recent time in which *any* kernel was running. It says nothing
about how much of the GPU that kernel used.

`one_block` keeps a single SM at work and leaves all the others idle. While it
runs, there is always a kernel on the GPU, so utilisation climbs to about
100 %.

`whole_gpu` does exactly the same arithmetic on every SM, and is tens or
hundreds of times faster. The figure has no higher to go. It may even fall,
because the work is over so soon.

Low utilisation does tell you something: the GPU is waiting to be given work.
High utilisation does not show that a kernel is good. For that, compare its
FLOP/s or its bytes per second with what the card can do.

## Try this

- On a GPU, run `one_block` and watch the Monitor page. Does the power agree
  with the utilisation?
- Divide the FLOP/s of `one_block` by that of `whole_gpu`. How busy was the GPU
  really?
*/

//> let n = simulated ? 1 << 12 : 1 << 22
//> let steps = simulated ? 16 : 5000
//> buffer float x[n] = uniform(0, 1)
//> buffer float y[n]
//> variant one_block
//> launch busy<<<1, 256>>>(x, y, n, steps)
//> variant whole_gpu
//> launch busy<<<ceil_div(n, 256), 256>>>(x, y, n, steps)
//> expect y = churn(x[i], steps)
//> work bytes = 8.0 * n, flops = 2.0 * steps * n

__device__ float churn(float value, int steps) {
  for (int k = 0; k < steps; ++k) value = fmaf(value, 0.9999f, 0.0001f);
  return value;
}

__global__ void busy(const float* x, float* y, int n, int steps) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = first; i < n; i += gridDim.x * blockDim.x) {
    float value = x[i];
    y[i] = churn(value, steps);
  }
}

/*
# Writing an experiment
<!-- open: variant rounded_up, pane Buffers -->

A kernel cannot run by itself. Something must make its data, launch it
and check its answer. In Kernelpad the `//>` lines do that, and a file
that has them is an **experiment**. To a compiler they are only
comments.

![Each variant starts from the same buffers and meets the same check.](figures/experiment.svg)

| Line | What it does |
|---|---|
| `let` | Names a value for later `//>` lines |
| `buffer` | Makes an array on the GPU |
| `variant` | Starts one way to do the job |
| `launch` | Runs a kernel |
| `expect` | Says what each element must become |
| `cases` | Checks other values of a `let` too |
| `work` | Gives the job's bytes and operations |

In a `buffer` or `expect` line, `i` is the element's index. In `expect`,
a buffer's name means what it held *before* the launch. The inputs are
random, because a wrong kernel can easily pass on zeros or ones.

The simulator finds mistakes, but it is slow and gives no times. So
`simulated ? 1024 : 1 << 24` picks a small size for it, and $2^{24}$ for
a GPU. There, `work` turns the time into bytes and operations a second.

"Correct" means only that the checks which you wrote have passed. One of
these variants has a bug that they miss.

## Try this

- [ ] In the kernel, change `scaled + y[i]` to `scaled - y[i]` and run.
  Result lists what it got beside what was wanted.
  <!-- done: code has "scaled - y[i]" and all is wrong -->
- [ ] Suppose that you meant to subtract. Change the `expect` line to
  `a * x[i] - y[i]`, and run again.
  <!-- done: code has "a * x[i] - y[i]" and all is correct -->
- [ ] Find the hidden bug. Below the `let` lines, add the line
  `//> cases n = 300, 1000` and run. Which variant fails?
  <!-- done: code has "cases n" and rounded_down is wrong -->
- [ ] Mend it: change `n / 256` to `(n + 255) / 256` and run. That is
  what `ceil_div` works out.
  <!-- done: code has "cases n" and all is correct -->

## Hint

Both 1,024 and $2^{24}$ are multiples of 256. Always test a size that is
not.
*/

//> let n = simulated ? 1024 : 1 << 24
//> let a = 2.5f
//> buffer float x[n] = uniform(-1, 1)
//> buffer float y[n] = uniform(-1, 1)
//> variant rounded_up
//> launch scale_add<<<ceil_div(n, 256), 256>>>(a, x, y, n)
//> variant rounded_down
//> launch scale_add<<<n / 256, 256>>>(a, x, y, n)
//> expect y = a * x[i] + y[i]
//> work bytes = 12.0 * n, flops = 2.0 * n

__global__ void scale_add(float a, const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    float scaled = a * x[i];
    y[i] = scaled + y[i];
  }
}

/*
# Stray doubles

*After week 10.*

`activate` applies a neural network's activation function to each of the
`n` floats in `x`, which lie between -4 and 100. There is a thread for
each, and a few to spare.

$$y = \frac{x}{1 + \exp(-1.702\,x)}$$

The inputs and outputs are floats, and the word `double` is nowhere in
the kernel. Yet it computes in double precision, which many GPUs do 32
or 64 times more slowly than single. Find out why, and keep all of it in
floats.

## Limits

The limits allow no arithmetic on doubles, and no conversion between
float and double. The Counts pane shows which lines have them.

## Hint 1

In C++, if one side of an operator is a double, the other side is
converted to match. What is the type of `1.0`?

## Hint 2

A number with a point is a double unless it ends in `f`. There are two
such numbers here.
*/

//> let n = simulated ? 1000 : 1 << 24
//> let largest = 4
//> cases n = 1, 127, 129
//> cases largest = 100
//> buffer float x[n] = uniform(-4, largest)
//> buffer float y[n]
//> launch activate<<<ceil_div(n, 128), 128>>>(x, y, n)
//> expect y = x[i] / (1 + exp(-1.702 * x[i])) rtol 2e-5
//> require double_instructions == 0
//> require double_conversions == 0

__global__ void activate(const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float fade = exp(-1.702 * x[i]);
  y[i] = x[i] / (1.0 + fade);
}

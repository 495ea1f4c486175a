/*
# Softmax

<!-- open: variant plain, pane Buffers -->

A neural network often gives a score to each of many choices.
**Softmax** turns a row of scores into probabilities, which are positive
and add up to 1:

$$y_i = \frac{e^{x_i}}{\sum_j e^{x_j}}$$

Here one warp does each row. `plain` follows the formula, with one pass
over the row for the sum and one for the results. But a `float` ends
near $e^{88}$, and anything larger becomes infinity. Infinity divided by
infinity is **NaN**, which means "not a number".

Subtracting one number from all scores changes no result, since it
divides the top and the bottom alike. `safe` subtracts the row's largest
score $m$, so no power exceeds 1. Finding $m$ costs a third pass.

`online` finds the largest score and the sum together. It keeps the sum
$s$ relative to the largest score so far. When that rises from $m$ to
$m'$, one product corrects all the earlier terms:

$$s \leftarrow s \cdot e^{m - m'} + e^{x - m'}$$

![The terms of the sum. A new largest score shrinks them all by one factor.](figures/softmax.svg)

Each lane does this for its own share of the row. The lanes then correct
their sums once more, to the largest score of all, and add them up.

`online` computes more powers than `safe`, but reads the row one time
fewer. It is somewhat faster, and about as fast as `plain`.

## Try this

- [ ] Drag `centre` up to 100, which adds that much to every score.
  Which variant fails, and what does it write?
  <!-- done: changed centre and plain is wrong and online is correct -->
- [ ] Choose `online`, and open the Counts pane. It loads 512 sectors.
  Predict the number for `safe`, and then look.
  <!-- done: viewing Counts and chose safe -->
- [ ] Change `sum * expf(own_top - new_top)` to `sum` and run. Are the
  results of `online` too large or too small? Undo that.
  <!-- done: code has "sum = sum + expf" and online is wrong -->

## Hint

Without the correction, the early terms stay relative to a smaller
score. Does that make the sum too large or too small? Each result is
divided by it.
*/

//> let rows = simulated ? 8 : 1 << 15
//> let n = simulated ? 256 : 4096
//> let centre = 0.0f  // 0 to 200
//> buffer float x[rows][n] = normal(centre, 2)
//> buffer float y[rows][n]
//> variant plain
//> launch plain<<<rows, 32>>>(x, y, n)
//> variant safe
//> launch safe<<<rows, 32>>>(x, y, n)
//> variant online
//> launch online<<<rows, 32>>>(x, y, n)
//> work bytes = 8.0 * rows * n
//> show y as plot

// Every lane gets the result. The mask ~0u names all 32 lanes.
__device__ float warp_sum(float v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v;
}

__device__ float warp_max(float v) {
  for (int d = 16; d > 0; d /= 2)
    v = fmaxf(v, __shfl_xor_sync(~0u, v, d));
  return v;
}

__global__ void plain(const float* x, float* y, int n) {
  int first = blockIdx.x * n + threadIdx.x, count = n / 32;
  float sum = 0;
  for (int k = 0; k < count; ++k) sum += expf(x[first + 32 * k]);
  sum = warp_sum(sum);
  for (int k = 0; k < count; ++k)
    y[first + 32 * k] = expf(x[first + 32 * k]) / sum;
}

__global__ void safe(const float* x, float* y, int n) {
  int first = blockIdx.x * n + threadIdx.x, count = n / 32;
  float top = -1e30f, sum = 0;
  for (int k = 0; k < count; ++k) top = fmaxf(top, x[first + 32 * k]);
  top = warp_max(top);
  for (int k = 0; k < count; ++k) sum += expf(x[first + 32 * k] - top);
  sum = warp_sum(sum);
  for (int k = 0; k < count; ++k)
    y[first + 32 * k] = expf(x[first + 32 * k] - top) / sum;
}

__global__ void online(const float* x, float* y, int n) {
  int first = blockIdx.x * n + threadIdx.x, count = n / 32;
  float own_top = -1e30f, sum = 0;
  for (int k = 0; k < count; ++k) {
    float value = x[first + 32 * k];
    float new_top = fmaxf(own_top, value);
    sum = sum * expf(own_top - new_top) + expf(value - new_top);
    own_top = new_top;
  }
  float top = warp_max(own_top);
  sum = warp_sum(sum * expf(own_top - top));
  for (int k = 0; k < count; ++k)
    y[first + 32 * k] = expf(x[first + 32 * k] - top) / sum;
}

// The check works in double, which reaches to about exp(709).
//> buffer double sums[rows] = sum_of_exp(x + i * n, n)
//> expect y = exp(double(x[i])) / sums[row] rtol 1e-4
__device__ double sum_of_exp(const float* x, int n) {
  double sum = 0;
  for (int k = 0; k < n; ++k) sum += exp(double(x[k]));
  return sum;
}

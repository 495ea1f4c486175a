/*
# Normalise a layer

*After week 10.*

Shift and scale each row of `x` so that its mean is 0 and its variance
is 1. Then apply each column's `gain` $g$ and `bias` $b$, and store the
result in `y`.

$$y_c = g_c \cdot \frac{x_c - \mu}{\sqrt{v + 10^{-5}}} + b_c$$

Here $\mu$ is the row's mean, and $v$ is the mean of $(x_c - \mu)^2$
over the row. With gains of 1 and biases of 0, the row 299, 301 becomes
about -1, 1.

In most rows the values are near 300 and differ by about 1, and a float
has only 7 digits. So take care how you work out the variance. The other
rows are near 0 and hardly vary, so there the $10^{-5}$ matters.

Block `b` takes row `b`. It has `BLOCK` threads, and the row has `width`
elements, which may be fewer or more.

## Limits

Stay with floats. The limit on global loads allows seven passes over the
row, shared by all threads, and five are enough with `gain` and `bias`.
The other limits leave room for two trees, but not for one thread that
adds up all the parts, or for an atomic from every thread.

## Hint 1

You need two sums over the block, and every thread needs both results.
Write one `__device__` function for that, and call it twice.

## Hint 2

The mean of the squares less the square of the mean is the variance on
paper. Here both are near 90,000, and their difference is lost in
rounding. Find the mean first, and then add up the squared differences
from it.

## Hint 3

If both sums use one shared array, the second must not start to write it
until every thread has read the first result. End your function with a
barrier.
*/

//> let rows = simulated ? 4 : 4096
//> let width = 300
//> cases width = 1, 127, 129, 1100
//> buffer float base[rows] = uniform(250, 350)
//> buffer float x[rows][width] = row % 4 == 3 ? normal(0, 0.003) \
//>     : base[row] + normal(0, 1)
//> buffer float gain[width] = uniform(1, 2)
//> buffer float bias[width] = uniform(1, 2)
//> buffer float y[rows][width]
//> launch layer_norm<<<rows, BLOCK>>>(x, gain, bias, y, width)
//> buffer double mu[rows] = mean_of(x + i * width, width)
//> buffer double v[rows] = variance_of(x + i * width, width)
//> expect y = gain[col] * (x[i] - mu[row]) / sqrt(v[row] + 1e-5) \
//>     + bias[col] atol 2e-3
//> require double_instructions == 0
//> require global_load_requests <= rows * (7 * ceil_div(width, 32) + 4)
//> require shared_load_requests <= 200 * rows
//> require atomics <= 8 * rows

constexpr int BLOCK = 128;

__global__ void layer_norm(const float* x, const float* gain,
                           const float* bias, float* y, int width) {
  // Your code here.
}

// The check. It works in doubles, which have digits to spare.
__device__ double mean_of(const float* row, int width) {
  double total = 0;
  for (int k = 0; k < width; ++k) total += row[k];
  return total / width;
}

__device__ double variance_of(const float* row, int width) {
  double total = 0, centre = mean_of(row, width);
  for (int k = 0; k < width; ++k) total += double(row[k]) * row[k];
  return total / width - centre * centre;
}

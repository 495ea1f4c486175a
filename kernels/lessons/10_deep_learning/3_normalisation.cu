/*
# Normalisation

<!-- open: variant fused, pane Buffers -->

As numbers pass through the layers of a network, they can drift to any
size. **Layer normalisation** shifts and scales each row, so that its
mean is 0 and its spread is 1:

$$y_i = \frac{x_i - \mu}{\sqrt{v + \epsilon}}$$

Here $\mu$ is the row's mean, and the **variance** $v$ is the mean of
$(x_i - \mu)^2$. The tiny $\epsilon$ prevents a division by 0. A real
layer goes on to apply a learnt scale and shift, which are left out.

So there are two reductions, and then a step for each element. Built
from ready-made parts, that is `three_kernels`. Each of them reads the
whole matrix from global memory.

![The matrix crosses to or from global memory four times, or twice.](figures/normalisation.svg)

`fused` does all three steps in one kernel, which is called **fusion**.
A warp loads its row once, and keeps it in registers: 32 values in each
lane. The arithmetic is the same, but half of the bytes are gone. The
job is bound by memory, so it is about twice as fast.

This works as long as a row fits. A longer row takes a whole block, with
its reductions passed through shared memory.

The variance is also the mean of $x_i^2$, minus $\mu^2$. That looks like
a way to do both reductions in one pass. The tasks show its price.

## Try this

- [ ] Open the Counts pane, and note the sectors that `fused` loads.
  Then choose `three_kernels`. Why does it load just over three times
  as many?
  <!-- done: viewing Counts and chose three_kernels -->
- [ ] In `fused`, change `square(own[k] - mean)` to `square(own[k])`,
  and `row_mean(squares);` to `row_mean(squares) - mean * mean;`. Run,
  and see that the shortcut passes.
  <!-- done: code has "- mean * mean" and fused is correct -->
- [ ] Keep that, and in the Buffers pane drag `centre` up to 1000.
  The spread of the data is
  still 1. Why does only the shortcut fail? Undo that.
  <!-- done: changed centre and fused is wrong and three_kernels is correct -->

## Hint

The shortcut now subtracts about 1,000,000 from about 1,000,001. A
`float` keeps 7 digits of each. How many digits of the difference are
right?
*/

//> let rows = simulated ? 8 : 1 << 17
//> let centre = 3.0f  // 0 to 1000
//> buffer float x[rows][WIDTH] = normal(centre, 1)
//> buffer float y[rows][WIDTH]
//> buffer float means[rows]
//> buffer float scales[rows]
//> scratch means, scales
//> variant three_kernels
//> launch find_means<<<rows, 32>>>(x, means)
//> launch find_scales<<<rows, 32>>>(x, means, scales)
//> launch apply<<<rows, 32>>>(x, means, scales, y)
//> variant fused
//> launch fused<<<rows, 32>>>(x, y)
//> work bytes = 8.0 * rows * WIDTH
//> show y as histogram

constexpr int WIDTH = 1024, EACH = WIDTH / 32;
constexpr float EPSILON = 1e-5f;

// Where this lane's value number k lies in the buffer.
__device__ int at(int k) {
  return blockIdx.x * WIDTH + 32 * k + threadIdx.x;
}

__device__ float square(float v) { return v * v; }

// Turns each lane's sum into the mean of the row, in every lane.
__device__ float row_mean(float v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v / WIDTH;
}

__global__ void fused(const float* x, float* y) {
  float own[EACH], sum = 0, squares = 0;
  for (int k = 0; k < EACH; ++k) {
    own[k] = x[at(k)];
    sum += own[k];
  }
  float mean = row_mean(sum);
  for (int k = 0; k < EACH; ++k) squares += square(own[k] - mean);
  float variance = row_mean(squares);
  float scale = rsqrtf(variance + EPSILON);
  for (int k = 0; k < EACH; ++k) y[at(k)] = (own[k] - mean) * scale;
}

__global__ void find_means(const float* x, float* means) {
  float sum = 0;
  for (int k = 0; k < EACH; ++k) sum += x[at(k)];
  float mean = row_mean(sum);
  if (threadIdx.x == 0) means[blockIdx.x] = mean;
}

__global__ void find_scales(const float* x, const float* means,
                            float* scales) {
  float mean = means[blockIdx.x], squares = 0;
  for (int k = 0; k < EACH; ++k) squares += square(x[at(k)] - mean);
  float scale = rsqrtf(row_mean(squares) + EPSILON);
  if (threadIdx.x == 0) scales[blockIdx.x] = scale;
}

__global__ void apply(const float* x, const float* means,
                      const float* scales, float* y) {
  float mean = means[blockIdx.x], scale = scales[blockIdx.x], own[EACH];
  for (int k = 0; k < EACH; ++k) own[k] = x[at(k)];
  for (int k = 0; k < EACH; ++k) y[at(k)] = (own[k] - mean) * scale;
}

// The check works in double.
//> buffer double mu[rows] = moment(x + i * WIDTH, 0, 1)
//> buffer double var[rows] = moment(x + i * WIDTH, mu[i], 2)
//> expect y = (x[i] - mu[row]) / sqrt(var[row] + EPSILON) atol 1e-3
__device__ double moment(const float* x, double about, int power) {
  double sum = 0;
  for (int k = 0; k < WIDTH; ++k)
    sum += (x[k] - about) * (power == 2 ? x[k] - about : 1);
  return sum / WIDTH;
}

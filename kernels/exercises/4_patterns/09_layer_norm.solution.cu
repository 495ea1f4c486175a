/*
# Normalise a layer

The kernel finds the mean, and then the variance from the differences.
These are small, so their squares keep their digits. `block_sum` is a
tree that gives its result to every thread. Its last barrier lets all
threads read that result before the next call overwrites it.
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

// Gives every thread the sum of the values of all threads in the block.
__device__ float block_sum(float value) {
  __shared__ float part[BLOCK];
  int t = threadIdx.x;
  part[t] = value;
  __syncthreads();
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    if (t < half) part[t] += part[t + half];
    __syncthreads();
  }
  float sum = part[0];
  __syncthreads();
  return sum;
}

__global__ void layer_norm(const float* x, const float* gain,
                           const float* bias, float* y, int width) {
  const float* in = x + blockIdx.x * width;
  float* out = y + blockIdx.x * width;
  int t = threadIdx.x;
  float own = 0;
  for (int c = t; c < width; c += BLOCK) own += in[c];
  float mean = block_sum(own) / width;
  float squares = 0;
  for (int c = t; c < width; c += BLOCK)
    squares += (in[c] - mean) * (in[c] - mean);
  float variance = block_sum(squares) / width;
  float scale = rsqrtf(variance + 1e-5f);
  for (int c = t; c < width; c += BLOCK)
    out[c] = gain[c] * (in[c] - mean) * scale + bias[c];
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

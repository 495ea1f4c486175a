/*
# Precision

A `float` keeps about 7 significant digits, and every addition rounds to them.
As a sum grows, more of each small term falls off the end.

Here each thread adds 0.1 over and over, each for longer than the last. The
plot of `error` shows how far the sums are from the truth. Read its scale as you
change variant.

- `plain_float`: the roundings lean the same way for long stretches, and pile
  up.
- `compensated`: Kahan's method works out what each addition lost, and puts it
  into the next. It uses only floats, and its error stays in the last digit.
- `in_double`: about 16 digits leave room to spare, until the result is stored
  as a `float`.

All three are called correct, because the `expect` line allows 1 %. A tolerance
is a decision about how much error you can bear.

## Try this

- Tighten the tolerance to `1e-6`. Which variants pass?
- Drag `terms` up. Why does the error of `plain_float` turn at sharp corners?
- Make `TERM` 0.125f. Where has the error gone?
*/

//> let n = 256
//> let terms = simulated ? 64 : 1000  // 1 to 2000
//> buffer int counts[n] = (i + 1) * terms
//> buffer float sums[n]
//> buffer float error[n]
//> scratch error  // only to look at: it differs between the variants
//> variant plain_float
//> launch plain<float><<<1, n>>>(counts, sums, error)
//> variant compensated
//> launch compensated<<<1, n>>>(counts, sums, error)
//> variant in_double
//> launch plain<double><<<1, n>>>(counts, sums, error)
//> expect sums = double(TERM) * counts[i] within 1e-2
//> show error as plot

constexpr float TERM = 0.1f;

template <class Number>
__global__ void plain(const int* counts, float* sums, float* error) {
  int t = threadIdx.x, count = counts[t];
  Number sum = 0;
  for (int k = 0; k < count; ++k) sum += TERM;
  sums[t] = sum;
  error[t] = float(sum) - double(TERM) * count;
}

__global__ void compensated(const int* counts, float* sums, float* error) {
  int t = threadIdx.x, count = counts[t];
  float sum = 0, lost = 0;
  for (int k = 0; k < count; ++k) {
    float term = TERM + lost;
    float next = sum + term;
    lost = term - (next - sum);
    sum = next;
  }
  sums[t] = sum;
  error[t] = sum - double(TERM) * count;
}

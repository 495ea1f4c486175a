/*
# Stray doubles

`1.702` and `1.0` are doubles, and each turns its whole expression into
double precision. Even `exp` then means the double version. With the
suffix `f` everything stays a float. Writing `expf` makes that plain,
and the result is still as exact as the check asks.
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
  float fade = expf(-1.702f * x[i]);
  y[i] = x[i] / (1.0f + fade);
}

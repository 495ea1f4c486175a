/*
# Softmax

Subtracting the largest score keeps every exponential from 0 to 1, and
the sum at 1 or more. So nothing overflows, and nothing is divided by 0.
The largest and the sum are both reductions. Shuffles with exclusive or
give their result to all lanes, and each lane needs it for the next
pass.
*/

//> let rows = simulated ? 12 : 4096
//> let width = 100
//> cases width = 1, 31, 33, 1100
//> buffer float base[rows] = (i % 2 ? 1 : -1) * uniform(150, 300)
//> buffer int peak[rows] = i % 3 == 2 ? randint(0, width) : -1
//> buffer float x[rows][width] = base[row] + uniform(-3, 3) \
//>     + (col == peak[row] ? 200 : randint(0, 4) == 0 ? -120 : 0)
//> buffer float y[rows][width]
//> launch softmax<<<rows, 32>>>(x, y, width)
//> buffer double all[rows] = sum_of_exp(x + i * width, width)
//> expect y = exp(double(x[i])) / all[row] rtol 1e-4 atol 1e-12
//> require global_load_sectors <= rows * (width + 16)
//> require double_instructions == 0

__global__ void softmax(const float* x, float* y, int width) {
  const float* in = x + blockIdx.x * width;
  float* out = y + blockIdx.x * width;
  int t = threadIdx.x;
  float top = -1e30f;
  for (int c = t; c < width; c += 32) top = fmaxf(top, in[c]);
  for (int d = 16; d > 0; d /= 2)
    top = fmaxf(top, __shfl_xor_sync(0xffffffff, top, d));
  float sum = 0;
  for (int c = t; c < width; c += 32) sum += expf(in[c] - top);
  for (int d = 16; d > 0; d /= 2)
    sum += __shfl_xor_sync(0xffffffff, sum, d);
  for (int c = t; c < width; c += 32) out[c] = expf(in[c] - top) / sum;
}

// The check. Doubles are slow, but have room for these exponentials.
__device__ double sum_of_exp(const float* row, int width) {
  double total = 0;
  for (int k = 0; k < width; ++k) total += exp(double(row[k]));
  return total;
}

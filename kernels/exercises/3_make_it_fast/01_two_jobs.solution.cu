/*
# One job for each warp

The first two warps of a block take its even elements, and the other two
the odd ones. The `if` is still there, but all lanes of a warp now agree
on it, so each warp runs one function. The price is that a warp's loads
and stores are spread over twice as many sectors, which is small beside
the work saved.
*/

//> let n = simulated ? 1000 : 1 << 22
//> cases n = 1, 127, 129
//> let blocks = ceil_div(n, BLOCK)
//> buffer unsigned x[n] = randint(1, 1 << 30)
//> buffer unsigned y[n]
//> launch scramble<<<blocks, BLOCK>>>(x, y, n)
//> expect y = i % 2 == 0 ? stir(x[i]) : shake(x[i])
//> require instructions <= 1300 * blocks

constexpr int BLOCK = 128;

__device__ unsigned stir(unsigned v) {
#pragma unroll
  for (int k = 0; k < 64; ++k) v = (v ^ (v >> 13)) * 747796405u;
  return v;
}

__device__ unsigned shake(unsigned v) {
#pragma unroll
  for (int k = 0; k < 64; ++k) v = (v ^ (v << 7)) + 2891336453u;
  return v;
}

__global__ void scramble(const unsigned* x, unsigned* y, int n) {
  int t = threadIdx.x, first = blockIdx.x * BLOCK;
  int i = first + 2 * (t % (BLOCK / 2)) + t / (BLOCK / 2);
  if (i >= n) return;
  if (i % 2 == 0)
    y[i] = stir(x[i]);
  else
    y[i] = shake(x[i]);
}

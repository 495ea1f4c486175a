/*
# One job for each warp

*After week 3.*

`scramble` puts every even-numbered element of `x` through `stir`, and
every odd-numbered one through `shake`. It stores the results in the
same places of `y`. There is a thread for each of the `n` elements, in
blocks of `BLOCK`, and a few to spare.

The results are right. But the 32 lanes of a warp run one instruction at
a time, and here half of them want each function. So every warp runs
both, with half its lanes idle. That is **divergence**.

Change which thread takes which element, so that a warp needs only one
of the two functions. Leave `stir` and `shake` as they are.

## Limits

The simulator counts an instruction once for each warp that runs it,
however many lanes take part. The limit is about four fifths of what the
kernel needs now, and a good answer needs little more than half.

## Hint 1

Nothing says that thread `t` must take element `t`. A block only has to
cover its 128 elements somehow. It has four warps.

## Hint 2

Give the block's even elements to threads 0 to 63, and the odd ones to
threads 64 to 127. Only the line that sets `i` has to change.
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
  int i = first + t;
  if (i >= n) return;
  if (i % 2 == 0)
    y[i] = stir(x[i]);
  else
    y[i] = shake(x[i]);
}

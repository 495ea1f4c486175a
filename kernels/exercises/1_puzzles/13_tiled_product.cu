/*
# A product in tiles

*After week 5.*

Multiply `a` (`m` rows, `k` columns) by `b` (`k` rows, `n` columns)
again, into `c`. This time, load far less.

A block of `TILE` by `TILE` threads makes one tile of `c`, with `x`
running over its columns. All threads in a row of the block need the
same row of `a`, and all in a column the same column of `b`. So go along
`k` in steps of `TILE`. In each step, load one tile of `a` and one of
`b` into shared memory, and use every loaded value `TILE` times.

![A tile of c is the sum of products of tiles of a and b](figures/tiles.svg)

None of the three sizes need be a multiple of `TILE`.

## Limits

The limit on loads lets each thread read global memory 4 times in a
step. The plain product reads it 32 times, and 2 are enough. The limit
on stores asks that all threads share the work: a warp that stores
together makes one request, and a thread that stores alone makes one for
each element.

## Hint 1

In each step, every thread loads one element of each tile. For a place
outside the matrix, store a value that adds nothing to the sum.

## Hint 2

A thread that has no element of `c` must still load, and reach the
barriers. You need two in each step: one before the tiles are read, and
one before they are overwritten.

## Hint 3

In the step that starts at `s`, thread (`y`, `x`) loads `a` at (`row`,
`s + x`) and `b` at (`s + y`, `col`). It then adds
`left[y][j] * right[j][x]` for every `j` below `TILE`.
*/

//> let m = simulated ? 20 : 500
//> let k = simulated ? 50 : 200
//> let n = simulated ? 35 : 700
//> cases m = 1
//> cases k = 15
//> cases n = 17
//> let across = ceil_div(n, TILE)
//> let down = ceil_div(m, TILE)
//> let steps = ceil_div(k, TILE)
//> buffer float a[m][k] = uniform(0, 1)
//> buffer float b[k][n] = uniform(0, 1)
//> buffer float c[m][n]
//> launch product<<<dim3(across, down), dim3(TILE, TILE)>>>( \
//>     a, b, c, m, k, n)
//> expect c = dot(&a[row * k], &b[col], n, k)
//> require global_load_requests <= 32 * steps * across * down
//> require global_store_requests <= 24 * across * down

constexpr int TILE = 16;

__global__ void product(const float* a, const float* b, float* c,
                        int m, int k, int n) {
  // Your code here.
}

// The check.
__device__ double dot(const float* p, const float* q, int gap, int count) {
  double total = 0;
  for (; count > 0; --count, ++p, q += gap) total += double(*p) * *q;
  return total;
}

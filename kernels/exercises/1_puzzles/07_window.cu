/*
# A window with a halo

*After week 6.*

Smooth the `n` samples of `x`. Each `y[i]` is the mean of the samples
from `i - RADIUS` to `i + RADIUS`. Where that window passes an end of
the array, the sample at that end stands in for the missing ones. With a
radius of 1:

```
x   3  6  0  9
y   4  3  5  6     4 = (3 + 3 + 6) / 3
```

There is a thread for each sample, in blocks of `BLOCK`. A block needs
its own samples, and `RADIUS` more on each side. These are its **halo**.

![A block loads its own samples and a halo on each side](figures/halo.svg)

## Limits

The limit on sectors, which hold 8 floats each, lets a block load its
samples about four times. Reading every window from global memory takes
more than nine, so use shared memory. The limit on stores asks that all
threads share the work: a warp that stores together makes one request,
and a thread that stores alone makes one for each element.

## Hint 1

The shared array needs `BLOCK + 2 * RADIUS` elements. That is more than
there are threads, so some threads load two.

## Hint 2

Element `k` of the shared array is sample `first - RADIUS + k`, where
`first` is the block's first sample. Keep that index from 0 to `n - 1`
with `min` and `max`.

## Hint 3

Load with `for (k = t; k < SIZE; k += BLOCK)`, and let the spare threads
help. After a barrier, thread `t` adds up elements `t` to
`t + 2 * RADIUS`.
*/

//> let n = simulated ? 1000 : 1 << 22
//> cases n = 1, 127, 129
//> let blocks = ceil_div(n, BLOCK)
//> buffer float x[n] = uniform(1, 9)
//> buffer float y[n]
//> launch smooth<<<blocks, BLOCK>>>(x, y, n)
//> expect y = mean_around(x, n, i)
//> require global_load_sectors <= 64 * blocks
//> require global_store_requests <= 12 * blocks

constexpr int BLOCK = 128, RADIUS = 4;

__global__ void smooth(const float* x, float* y, int n) {
  // Your code here.
}

// The check.
__device__ double mean_around(const float* x, int n, int centre) {
  double sum = 0;
  for (int j = centre - RADIUS; j <= centre + RADIUS; ++j)
    sum += j < 0 ? x[0] : j >= n ? x[n - 1] : x[j];
  return sum / (2 * RADIUS + 1);
}

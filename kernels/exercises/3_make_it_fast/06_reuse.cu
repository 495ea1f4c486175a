/*
# Load it once

*After week 6.*

`moving_sum` stores in `y[i]` the sum of the `SPAN` samples that start
at `x[i]`. With a span of 3:

```
x   1  2  3  4  5
y   6  9 12
```

`y` has `n` elements, and `x` has `SPAN - 1` more, so no sum passes its
end. There is a thread for each sum, in blocks of `BLOCK`, and some to
spare.

The results are right, but every sample is loaded from global memory by
16 different threads. Make each block load the samples that it needs
into shared memory, and add them up from there.

## Limits

A block's samples fill 34 sectors of 32 bytes. The limit allows 80, and
the kernel now loads over 600.

## Hint 1

A block of `BLOCK` threads needs `BLOCK + SPAN - 1` samples, so a few
threads must load a second one. The last block may need fewer.

## Hint 2

A spare thread has no sum to make, but its sample may be needed by
others. So it must not return before the barrier. Guard the loads with
the size of `x`, and the sums with `n`.
*/

//> let n = simulated ? 2048 : 1 << 24
//> cases n = 1, 255, 257
//> let blocks = ceil_div(n, BLOCK)
//> buffer int x[n + SPAN - 1] = randint(1, 1000)
//> buffer int y[n]
//> launch moving_sum<<<blocks, BLOCK>>>(x, y, n)
//> expect y = span_sum(x + i)
//> require global_load_sectors <= 80 * blocks
//> require global_store_requests <= 24 * blocks
//> work bytes = 8.0 * n

constexpr int BLOCK = 256, SPAN = 16;

__global__ void moving_sum(const int* x, int* y, int n) {
  int t = threadIdx.x, first = blockIdx.x * BLOCK;
  if (first + t >= n) return;
  int sum = 0;
  for (int k = 0; k < SPAN; ++k) sum += x[first + t + k];
  y[first + t] = sum;
}

// The check.
__device__ int span_sum(const int* first) {
  int sum = 0;
  for (int k = 0; k < SPAN; ++k) sum += first[k];
  return sum;
}

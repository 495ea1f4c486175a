/*
# Running totals

*After week 8.*

Replace each element by the sum of its row up to and including itself.
This is an **inclusive scan**. Read from `x` and write to `y`.

```
x   3  1  4  1  5
y   3  4  8  9  14
```

Block `b` takes row `b`. It has `BLOCK` threads, and the row has `width`
elements, at most `BLOCK`.

Each total seems to need the one before it. But 8 rounds are enough for
256 elements, if each round doubles the stretch that an element has
summed.

![Each round adds the value from twice as far to the left](figures/scan.svg)

## Limits

A request is one load or store by a warp. The limits on global memory
let each thread load and store twice, so work in shared memory or with
shuffles. A block must make fewer than 256 shared load requests. That
rules out one thread that walks along the row, and also a loop in every
thread over all earlier elements. Use no atomics.

## Hint 1

Copy the row into shared memory. In the round with distance `d`, thread
`t` adds element `t - d` to element `t`, if there is one. `d` is 1, 2, 4
and so on.

## Hint 2

The element that you read is being changed by its own thread in the same
round. One barrier in a round is not enough for that.

## Hint 3

In each round: wait at a barrier, read element `t - d` into a variable,
wait at another barrier, and then add the variable to element `t`.
*/

//> let rows = simulated ? 3 : 4096
//> let width = 256
//> cases width = 1, 33, 255
//> buffer int x[rows][width] = randint(-1000, 1000)
//> buffer int y[rows][width]
//> launch scan<<<rows, BLOCK>>>(x, y, width)
//> expect y = sum_of(x + row * width, col + 1)
//> require global_load_requests <= 16 * rows
//> require global_store_requests <= 16 * rows
//> require shared_load_requests <= 255 * rows
//> require atomics == 0

constexpr int BLOCK = 256;

__global__ void scan(const int* x, int* y, int width) {
  // Your code here.
}

// The check.
__device__ int sum_of(const int* values, int count) {
  int sum = 0;
  for (int k = 0; k < count; ++k) sum += values[k];
  return sum;
}

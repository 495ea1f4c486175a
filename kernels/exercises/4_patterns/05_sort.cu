/*
# Sort a row

*After week 9.*

Sort each row of `keys` into rising order, in place. Block `b` takes row
`b`. It has `BLOCK` threads, and the row has `width` keys, at most
`BLOCK`. All keys are from 0 to 1,023.

A **sorting network** suits a GPU, because it compares the same pairs
whatever the keys are. The bitonic network sorts 128 keys in 28 steps:

- `size` runs through 2, 4, 8 and so on, up to 128.
- For each size, `gap` runs from `size / 2` down to 1, and halves each
  time.
- In each step, place `t` is paired with place `t ^ gap`, where `^` is
  exclusive or. The lower place gets the smaller key if `t & size` is 0,
  and otherwise the larger.

![The steps for 8 keys. Each arrow points to the place that gets the larger key.](figures/bitonic.svg)

## Limits

The limit on global loads asks you to sort in shared memory or with
shuffles. That on shared loads leaves room for 28 steps, but not for
comparing every key with every other. That on instructions rules out one
thread that sorts the row alone.

## Hint 1

The network needs exactly 128 keys. What can the spare threads put in,
so that the real keys end up at the front?

## Hint 2

Both threads of a pair could do the swap, but only one may. Take the one
with the lower place. Each step reads what other threads wrote in the
step before.

## Hint 3

In each step, wait at a barrier. Then, if `t < (t ^ gap)`, load both
keys, and store them the other way round if they are in the wrong order.
Wait once more before you copy the row out.
*/

//> let rows = simulated ? 2 : 1024
//> let width = 128
//> cases width = 1, 33, 127
//> buffer int keys[rows][width] = randint(0, 1024)
//> launch sort_rows<<<rows, BLOCK>>>(keys, width)
//> expect keys = in_order(col, keys + row * width, width)
//> require global_load_requests <= 12 * rows
//> require shared_load_requests <= 480 * rows
//> require instructions <= 12000 * rows

constexpr int BLOCK = 128;

__global__ void sort_rows(int* keys, int width) {
  // Your code here.
}

// The check: the largest value that has at most `place` keys below it.
__device__ int in_order(int place, const int* row, int width) {
  int value = 0;
  for (int bit = 512; bit > 0; bit /= 2) {
    int below = 0;
    for (int k = 0; k < width; ++k) below += row[k] < value + bit;
    if (below <= place) value += bit;
  }
  return value;
}

/*
# Upside down

*After week 2.*

`picture` has `height` rows of `width` pixels. Store it in `flipped`
with its rows in the opposite order.

```
picture      flipped
1 2 3        4 5 6
4 5 6        1 2 3
```

Both are flat arrays that hold one row after another, which is called
**row-major** order.

![The rows of a picture lie end to end in memory](figures/rows.svg)

The launch has two dimensions. Blocks are 16 by 16 threads, with `x`
running across the picture and `y` down it. There is a thread for every
pixel, and some to spare at the right and at the bottom.

## Limits

The limit on stores asks that all threads share the work: a warp that
stores together makes one request, and a thread that stores alone makes
one for each element.

## Hint 1

Work out a column from the `x` indices and a row from the `y` indices,
each as you did in one dimension. Each needs its own guard.

## Hint 2

The pixel at `row` and `col` is element `row * width + col`. Row 0 goes
to row `height - 1`. Where does row `row` go?
*/

//> let width = simulated ? 50 : 1920
//> let height = simulated ? 20 : 1080
//> cases width = 1, 17
//> cases height = 15
//> let across = ceil_div(width, 16)
//> let down = ceil_div(height, 16)
//> buffer int picture[height][width] = randint(0, 256)
//> buffer int flipped[height][width]
//> launch flip<<<dim3(across, down), dim3(16, 16)>>>( \
//>     picture, flipped, width, height)
//> expect flipped = picture[(height - 1 - row) * width + col]
//> require global_store_requests <= 24 * across * down

__global__ void flip(const int* picture, int* flipped, int width,
                     int height) {
  // Your code here.
}

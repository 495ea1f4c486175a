/*
# Right only for squares

*After week 2.*

Each column of a scanner's picture comes from its own sensor, and some
sensors are weaker than others. `calibrate` should multiply every pixel
by the `gain` of its column, in place. The picture is row-major, with
`height` rows of `width` pixels.

```
gain      2  1  3
picture   1  1  1   becomes   2  1  3
          5  5  5            10  5 15
```

Blocks are 16 by 16 threads, with a thread for each pixel and some to
spare. The author tried one picture of 32 by 32 pixels, and it came out
right. The `cases` lines try other shapes, and those fail. There are two
mistakes.

To look into a case, put its value into the `let` line for a while.

## Limits

The limit on stores asks that all threads share the work: a warp that
stores together makes one request, and a thread that stores alone makes
one for each element.

## Hint 1

Take a picture of 2 rows and 3 columns, and work out `i` for each pixel
by hand. Then do so for a spare thread, with `col` equal to 3.

## Hint 2

A step down skips one row's pixels. And a thread beyond the right edge
can have an `i` that is inside the array, in the next row. Check `row`
and `col` separately.
*/

//> let width = 32
//> let height = 32
//> cases width = 48, 17
//> cases height = 1
//> let across = ceil_div(width, 16)
//> let down = ceil_div(height, 16)
//> buffer float gain[width] = uniform(1.1, 2)
//> buffer float picture[height][width] = uniform(1, 100)
//> launch calibrate<<<dim3(across, down), dim3(16, 16)>>>( \
//>     picture, gain, width, height)
//> expect picture = picture[i] * gain[col]
//> require global_store_requests <= 24 * across * down

__global__ void calibrate(float* picture, const float* gain, int width,
                          int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  int i = row * height + col;
  if (i < width * height) picture[i] *= gain[col];
}

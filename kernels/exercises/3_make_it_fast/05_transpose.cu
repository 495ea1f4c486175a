/*
# Turn the corner

*After week 5.*

`transpose` turns the rows of `in` into the columns of `out`. `in` has
`height` rows of `width` floats, so `out` has `width` rows of `height`.

```
in  1 2 3     out  1 4
    4 5 6          2 5
                   3 6
```

A block takes a tile of 32 by 32 elements. It is 32 threads wide and 8
high, so each thread moves four elements.

The results are right, and the loads are coalesced. But each lane stores
into a different row, and so into a sector of its own. Swapping the
indices would only move the trouble to the loads. Make both coalesced.

## Limits

The limits allow 5 sectors for every 32 floats that are loaded or
stored, and almost no bank conflicts.

## Hint 1

The thread that loads an element need not be the one that stores it.
Pass the tile through shared memory, where reading down a column wastes
no sectors.

## Hint 2

The tile at (`top`, `left`) of `in` goes to (`left`, `top`) of `out`. In
both, `threadIdx.x` must run along a row. The stores need a guard of
their own.

## Hint 3

Fill `tile[j][x]`, wait, and store `tile[x][j]` at row `left + j` and
column `top + x`. Then see to the bank conflicts as in the last
exercise.
*/

//> let width = simulated ? 100 : 4000
//> let height = simulated ? 70 : 3000
//> cases width = 1, 33
//> cases height = 31
//> let across = ceil_div(width, 32)
//> let down = ceil_div(height, 32)
//> buffer float in[height][width] = uniform(0, 1)
//> buffer float out[width][height]
//> launch transpose<<<dim3(across, down), dim3(32, 8)>>>( \
//>     in, out, width, height)
//> expect out = in[col * width + row] ulps 0
//> require global_load_sectors <= 5 * 32 * across * down
//> require global_store_sectors <= 5 * 32 * across * down
//> require bank_conflicts <= 4 * across * down
//> work bytes = 8.0 * width * height

__global__ void transpose(const float* in, float* out, int width,
                          int height) {
  int x = threadIdx.x, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int j = threadIdx.y; j < 32; j += 8) {
    int row = top + j, col = left + x;
    if (row < height && col < width)
      out[col * height + row] = in[row * width + col];
  }
}

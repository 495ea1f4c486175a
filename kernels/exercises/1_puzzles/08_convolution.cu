/*
# Convolution in tiles

*After week 6.*

Filter a picture of `height` rows and `width` columns with a mask of 5
by 5 weights. Lay the mask's centre on a pixel, multiply each weight by
the pixel under it, and add the products.

$$\text{out}_{r,c} = \sum_{j,k} \text{mask}_{j,k} \cdot \text{in}_{r+j-2,\,c+k-2}$$

Both $j$ and $k$ run from 0 to 4. Pixels outside the picture count as 0.
`mask` is in constant memory, and is already filled.

Each block has `TILE` by `TILE` threads, and makes one tile of `out`,
with `x` running across. It needs a square of `SIDE` by `SIDE` pixels
from `in`: its tile, and a halo all round.

![The tile, its halo, and the pixels that one thread reads](figures/tile_halo.svg)

## Limits

A request is one load or store by a warp. A block that reads every pixel
straight from `in` makes 200 load requests. The limit is 80, so load the
square into shared memory first. The limit on stores asks that all
threads share the work: a warp that stores together makes one request,
and a thread that stores alone makes one for each element.

## Hint 1

The square has 400 pixels, and the block 256 threads. Treat loading as a
job of its own, with its own loops. Store 0 for a pixel that is outside
the picture.

## Hint 2

The square starts `RADIUS` rows above the tile, and `RADIUS` columns to
its left. Let each thread start at its own `y` and `x` in the square,
and step by `TILE` in both directions.

## Hint 3

After the barrier, a thread adds up `mask[j][k] * square[y + j][x + k]`.
Only the final store needs to ask whether the thread's own pixel exists.
*/

//> let width = simulated ? 45 : 1920
//> let height = simulated ? 30 : 1080
//> cases width = 1, 17
//> cases height = 15
//> let across = ceil_div(width, TILE)
//> let down = ceil_div(height, TILE)
//> fill mask = uniform(0, 1)
//> buffer float in[height][width] = uniform(0, 1)
//> buffer float out[height][width]
//> launch convolve<<<dim3(across, down), dim3(TILE, TILE)>>>( \
//>     in, out, width, height)
//> expect out = filtered(in, width, height, row, col)
//> require global_load_requests <= 80 * across * down
//> require global_store_requests <= 24 * across * down

constexpr int TILE = 16, RADIUS = 2, SIDE = TILE + 2 * RADIUS;
__constant__ float mask[5][5];

__global__ void convolve(const float* in, float* out, int width,
                         int height) {
  // Your code here.
}

// The check.
__device__ float filtered(const float* in, int w, int h, int r0, int c0) {
  float total = 0;
  for (int r = max(r0 - 2, 0); r < min(r0 + 3, h); ++r)
    for (int c = max(c0 - 2, 0); c < min(c0 + 3, w); ++c)
      total += mask[r - r0 + 2][c - c0 + 2] * in[r * w + c];
  return total;
}

/*
# Images in two dimensions
<!-- open: variant wide, pane Buffers -->

Grids and blocks can have two or three dimensions, which suits pictures.
`dim3(32, 8)` is a block that is 32 threads wide and 8 high. Each thread
finds its column from the `x` indices and its row from the `y` indices,
and turns one pixel grey. A `uchar4` holds a pixel's four bytes, and a
`__device__` function is one that kernels can call.

![Blocks overhang two edges, so the guard tests both.](figures/image.svg)

Memory still has only one dimension. The picture is stored row after
row, so a pixel lies at

$$\text{row} \times \text{width} + \text{col}$$

The shape of a block matters, because its threads are put into warps
along `x` first. Both variants have 256 threads in a block. In `tall`, a
warp is a piece of a column, and its pixels lie a whole row apart. In
`wide`, it is a piece of a row, and its pixels lie side by side.

Memory serves neighbours together, as week 4 explains. That makes `wide`
several times as fast. So let `x` run along the rows of your data.

## Try this

- [ ] Drag the slider `rings` to 12. Look at both `photo` and `grey` in
  the Buffers pane.
  <!-- done: changed rings and ran -->
- [ ] Change `photo[row * width + col]` to `photo[row * height + col]`
  and run. Look at `grey`: a wrong row length shears a picture. Undo
  that.
  <!-- done: code has "row * height + col" and wide is wrong -->
- [ ] Delete `col < width &&` from the guard and run. Every row has
  spare threads, so why are only those of the last row caught? Undo
  that.
  <!-- done: wide has out_of_bounds -->

## Hint

The picture is 180 pixels wide. Which pixel lies at the index of row 0
and column 180?
*/

//> let width = simulated ? 180 : 7680
//> let height = simulated ? 100 : 4320
//> let rings = 6.0f  // 1 to 20
//> buffer uchar4 photo[height][width] = \
//>     paint(float(col) / width, float(row) / height, rings)
//> buffer unsigned char grey[height][width]
//> variant tall
//> launch to_grey<<<dim3(width, ceil_div(height, 256)), \
//>     dim3(1, 256)>>>(photo, grey, width, height)
//> variant wide
//> launch to_grey<<<dim3(ceil_div(width, 32), ceil_div(height, 8)), \
//>     dim3(32, 8)>>>(photo, grey, width, height)
//> expect grey = brightness(photo[i])
//> work bytes = 5.0 * width * height
//> show grey as image
//> show photo as image

__device__ unsigned char brightness(uchar4 pixel) {
  return (77 * pixel.x + 150 * pixel.y + 29 * pixel.z) / 256;
}

__global__ void to_grey(const uchar4* photo, unsigned char* grey,
                        int width, int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col < width && row < height) {
    uchar4 pixel = photo[row * width + col];
    grey[row * width + col] = brightness(pixel);
  }
}

// The test picture, for u and v from 0 to 1.
__device__ uchar4 paint(float u, float v, float rings) {
  float radius = hypotf(1.8f * (u - 0.5f), v - 0.5f);
  float wave = cospif(2 * rings * radius);
  return make_uchar4(255 * u, 128 + 127 * wave, 255 * v, 255);
}

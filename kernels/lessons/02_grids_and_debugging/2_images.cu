/*
# Images in two dimensions

Grids and blocks can have two or three dimensions, which suits pictures. Here
each thread finds a column from the `x` indices and a row from the `y` indices,
and turns one colour pixel grey. Blocks overhang both the right and the bottom
edge, so the guard tests both.

Memory still has one dimension. The picture is stored row after row, so a pixel
lies at `row * width + col`.

The shape of a block matters, because warps are formed along `x` first. Both
variants have 256 threads in a block. In `tall`, a warp is a piece of a column,
and its pixels lie a whole row apart. In `wide`, it is a piece of a row, and
its pixels lie side by side. That makes `wide` several times faster.

## Try this

- Drag `rings`, and look at `photo` and `grey`.
- Add a variant with blocks of 16 by 16. Which of the two is it nearer?
- Remove `col < width` from the guard. Where do the spare threads land?
*/

//> let width = simulated ? 180 : 7680
//> let height = simulated ? 100 : 4320
//> let rings = 6.0f  // 1 to 20
//> buffer uchar4 photo[height][width] = \
//>     paint(float(col) / width, float(row) / height, rings)
//> buffer unsigned char grey[height][width]
//> variant tall
//> launch to_grey<<<dim3(width, ceil_div(height, 256)), dim3(1, 256)>>>( \
//>     photo, grey, width, height)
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

__global__ void to_grey(const uchar4* photo, unsigned char* grey, int width,
                        int height) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col < width && row < height) {
    uchar4 pixel = photo[row * width + col];
    grey[row * width + col] = brightness(pixel);
  }
}

// The test picture, for u and v from 0 to 1.
__device__ uchar4 paint(float u, float v, float rings) {
  float wave = cospif(2 * rings * hypotf(1.8f * (u - 0.5f), v - 0.5f));
  return make_uchar4(255 * u, 128 + 127 * wave, 255 * v, 255);
}

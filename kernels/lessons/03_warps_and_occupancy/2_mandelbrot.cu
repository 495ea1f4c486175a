/*
# The Mandelbrot set

Each pixel stands for a complex number *c*. Start from *z* = 0 and repeat
*z* = *z*² + *c*. If *z* gets further than 2 from the origin it will never come
back, and the number of steps that took gives the colour. Pixels that last
until `limit` are black.

No pixel needs any other, so this suits a GPU well. But some pixels take two
steps and some take them all, and **a warp runs until its slowest lane is
done**.

- `scattered`: a warp's pixels come from all over the picture. Nearly every
  warp has a black one, and its other lanes wait.
- `patches`: a warp takes a patch of 8 by 4 neighbours, which tend to finish
  together. The picture is the same, and comes more than twice as fast.

## Try this

- Drag `zoom`, and steer with `centre_x` and `centre_y`. Raise `limit` to bring
  out the edge.
- On a GPU, set `limit` to 2000 and `zoom` to 18. Why does the picture break
  into blocks?
- Compare the active lanes of the two variants, then try patches of 32 by 1.
*/

//> let centre_x = -0.7436439f  // -2 to 1
//> let centre_y = 0.1318259f  // -1.2 to 1.2
//> let zoom = 0.0f  // 0 to 20
//> let limit = simulated ? 64 : 1000  // 16 to 2000
//> let width = simulated ? 160 : 1920
//> let height = width / 4 * 3
//> let view = View{centre_x, centre_y, 3.6f / width / exp2f(zoom), \
//>                 width, height, limit}
//> buffer uchar4 picture[height][width]
//> variant scattered
//> launch scattered<<<ceil_div(width * height, 128), 128>>>(picture, view)
//> variant patches
//> launch patches<<<dim3(ceil_div(width, 8), ceil_div(height, 16)), \
//>     dim3(8, 16)>>>(picture, view)
//> expect picture = colour(view, row, col)
//> show picture as image

struct View {
  float x, y, pixel_size;
  int width, height, limit;
};

// fmaf fixes how each step rounds, so that every variant draws the same edge.
__device__ uchar4 colour(View view, int row, int col) {
  float cx = fmaf(col - view.width / 2, view.pixel_size, view.x);
  float cy = fmaf(view.height / 2 - row, view.pixel_size, view.y);
  float x = 0, y = 0;
  int steps = 0;
  for (; steps < view.limit && fmaf(x, x, y * y) <= 4; ++steps) {
    float next_x = fmaf(x, x, fmaf(-y, y, cx));
    y = fmaf(2 * x, y, cy);
    x = next_x;
  }
  if (steps == view.limit) return make_uchar4(0, 0, 0, 255);
  int shade = abs((8 * steps + 255) % 510 - 255);  // up to 255 and back
  return make_uchar4(shade * shade / 255, shade, 128 + shade / 4, 255);
}

__global__ void scattered(uchar4* picture, View view) {
  long long t = blockIdx.x * blockDim.x + threadIdx.x;
  int pixels = view.width * view.height;
  int i = t * 1000003 % pixels;  // a prime, so each pixel comes up once
  if (t < pixels) picture[i] = colour(view, i / view.width, i % view.width);
}

__global__ void patches(uchar4* picture, View view) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col < view.width && row < view.height)
    picture[row * view.width + col] = colour(view, row, col);
}

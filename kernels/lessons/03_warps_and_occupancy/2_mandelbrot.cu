/*
# Loops of uneven length
<!-- open: variant patches, pane Buffers -->

This kernel draws the Mandelbrot set. Each pixel stands for a complex
number $c$. Start from $z = 0$ and repeat

$$z \leftarrow z^2 + c$$

Once $z$ is further than 2 from the origin, it never comes back. The
number of steps that this took gives the colour. Pixels that last until
`limit` are black.

No pixel needs any other, so the job suits a GPU well. But some pixels
take two steps, and some take them all. A loop's test is a branch too,
so lanes that finish early must wait: **a warp runs until its slowest
lane is done**.

![Each bar is one lane's loop. The warp pays for the whole box.](figures/uneven.svg)

- In `scattered`, a warp's pixels come from all over the picture. Nearly
  every warp has a black one, and its other lanes wait for that.
- In `patches`, a warp takes a patch of 8 by 4 neighbours, which tend to
  finish together. The picture is the same, and comes more than twice as
  fast.

When jobs differ in length, give each warp jobs that are alike.

## Try this

- [ ] Drag the slider `zoom` to 4. You can steer with `centre_x` and
  `centre_y`. Then undo that, to get the whole picture back.
  <!-- done: changed zoom and ran -->
- [ ] Run, open the Counts pane, and choose `scattered` in Result. How
  many of the 32 lanes are active in the loop of `colour`? Compare that
  with `patches`.
  <!-- done: viewing Counts and chose scattered -->
- [ ] Change `dim3(8, 16)` to `dim3(32, 4)`, so that a warp is a strip
  of 32 by 1. Predict whether `patches` gets more active lanes or fewer,
  and run.
  <!-- done: code has "dim3(32, 4)" and ran -->

## Hint

Which shape is more likely to cross the edge of the black region: a
compact patch, or a long strip of the same area?
*/

//> let centre_x = -0.7436439f  // -2 to 1
//> let centre_y = 0.1318259f  // -1.2 to 1.2
//> let zoom = 0.0f  // 0 to 20
//> let limit = simulated ? 64 : 1000  // 16 to 2000
//> let width = simulated ? 96 : 1920
//> let height = width / 4 * 3
//> let view = View{centre_x, centre_y, 3.6f / width / exp2f(zoom), \
//>                 width, height, limit}
//> let block = dim3(8, 16)
//> let grid = dim3(ceil_div(width, block.x), ceil_div(height, block.y))
//> buffer uchar4 picture[height][width]
//> variant scattered
//> launch scattered<<<ceil_div(width * height, 128), 128>>>( \
//>     picture, view)
//> variant patches
//> launch patches<<<grid, block>>>(picture, view)
//> expect picture = colour(view, row, col)
//> show picture as image

struct View {
  float x, y, pixel_size;
  int width, height, limit;
};

// fmaf(a, b, c) is a * b + c with one rounding. It makes every variant
// round alike, and so draw the same edge.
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
  int i = t * 1000003 % pixels;  // a prime, so each comes up once
  if (t < pixels)
    picture[i] = colour(view, i / view.width, i % view.width);
}

__global__ void patches(uchar4* picture, View view) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col < view.width && row < view.height)
    picture[row * view.width + col] = colour(view, row, col);
}

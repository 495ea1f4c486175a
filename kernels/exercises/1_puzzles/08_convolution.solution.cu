/*
# Convolution in tiles

The block first fills a square of shared memory with its tile and the
halo, and with zeros where the picture has ended. The sum then needs no
tests. A block loads 400 pixels instead of 6,400. All lanes of a warp
read the same weight at the same time, which is what constant memory is
good at.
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
  __shared__ float square[SIDE][SIDE];
  int x = threadIdx.x, left = blockIdx.x * TILE;
  int y = threadIdx.y, top = blockIdx.y * TILE;
  for (int j = y; j < SIDE; j += TILE) {
    for (int k = x; k < SIDE; k += TILE) {
      int r = top - RADIUS + j, c = left - RADIUS + k;
      bool inside = r >= 0 && r < height && c >= 0 && c < width;
      square[j][k] = inside ? in[r * width + c] : 0;
    }
  }
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 5; ++j)
    for (int k = 0; k < 5; ++k)
      sum += mask[j][k] * square[y + j][x + k];
  if (top + y < height && left + x < width)
    out[(top + y) * width + left + x] = sum;
}

// The check.
__device__ float filtered(const float* in, int w, int h, int r0, int c0) {
  float total = 0;
  for (int r = max(r0 - 2, 0); r < min(r0 + 3, h); ++r)
    for (int c = max(c0 - 2, 0); c < min(c0 + 3, w); ++c)
      total += mask[r - r0 + 2][c - c0 + 2] * in[r * w + c];
  return total;
}

/*
# Upside down

Each thread finds a column from `x` and a row from `y`, and checks both.
One test of the flat index would not do: a thread beyond the right edge
would land in the next row. A step down is `width` elements, whatever
the height is.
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
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= width || row >= height) return;
  int other = height - 1 - row;
  flipped[other * width + col] = picture[row * width + col];
}

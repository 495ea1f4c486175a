/*
# Right only for squares

A row is `width` pixels long, so that is what `row` is multiplied by.
And the guard must test each coordinate, since a column beyond the edge
gives the index of a pixel in the next row. A square picture hid the
first mistake, and a width of whole blocks hid the second. So test with
sizes that are unequal and not round.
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
  int i = row * width + col;
  if (row < height && col < width) picture[i] *= gain[col];
}

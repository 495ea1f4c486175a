/*
# A stencil that walks

What lies behind a cell in one step is the cell itself in the next, and
lies before it in the one after. So each thread keeps those three values
in registers, and loads each only once. That leaves five loads for a
cell instead of seven. A tile in shared memory could save most of the
other four as well.
*/

//> let width = simulated ? 64 : 256
//> let height = simulated ? 10 : 250
//> let depth = simulated ? 12 : 100
//> cases width = 33
//> cases height = 1
//> cases depth = 1
//> let across = ceil_div(width, 32)
//> buffer int in[depth][height][width] = randint(1, 1000)
//> buffer int out[depth][height][width]
//> launch stencil<<<dim3(across, ceil_div(height, 4)), dim3(32, 4)>>>( \
//>     in, out, width, height, depth)
//> expect out = around(in + i, col, width, 1) \
//>     + around(in + i, row, height, width) \
//>     + around(in + i, index(0), depth, width * height) - 6 * in[i]
//> require global_load_requests <= 6 * depth * height * across
//> require global_store_requests <= 3 * depth * height * across

__global__ void stencil(const int* in, int* out, int width, int height,
                        int depth) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int plane = width * height, i = y * width + x;
  int before = 0, here = in[i];
  for (int z = 0; z < depth; ++z, i += plane) {
    int behind = z + 1 < depth ? in[i + plane] : 0;
    int sum = before + behind;
    if (x > 0) sum += in[i - 1];
    if (x + 1 < width) sum += in[i + 1];
    if (y > 0) sum += in[i - width];
    if (y + 1 < height) sum += in[i + width];
    out[i] = sum - 6 * here;
    before = here;
    here = behind;
  }
}

// The check: the two neighbours along one axis.
__device__ int around(const int* cell, int at, int length, int step) {
  return (at > 0 ? cell[-step] : 0) + (at < length - 1 ? cell[step] : 0);
}

/*
# Turn the corner

The block reads its tile along the rows of `in`, and writes it along the
rows of `out`. The turn happens in shared memory, by filling
`tile[j][x]` and reading `tile[x][j]`. One word of padding spreads each
column over all 32 banks. A thread's load and its store are of different
elements, so each has its own guard.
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
  __shared__ float tile[32][33];
  for (int j = threadIdx.y; j < 32; j += 8)
    if (top + j < height && left + x < width)
      tile[j][x] = in[(top + j) * width + left + x];
  __syncthreads();
  for (int j = threadIdx.y; j < 32; j += 8)
    if (left + j < width && top + x < height)
      out[(left + j) * height + top + x] = tile[x][j];
}

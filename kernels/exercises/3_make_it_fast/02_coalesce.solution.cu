/*
# Coalesce the accesses

The lanes of a warp differ in `threadIdx.x`, and neighbours in memory
differ in `col`. Taking `col` from the `x` indices puts a warp's 32
floats side by side, so each request touches only 4 or 5 sectors.
*/

//> let n = simulated ? 64 : 4096
//> cases n = 1, 31, 33
//> let tiles = ceil_div(n, 32)
//> buffer float a[n][n] = uniform(0, 1)
//> buffer float b[n][n] = uniform(0, 1)
//> buffer float mean[n][n]
//> launch average<<<dim3(tiles, tiles), dim3(32, 32)>>>(a, b, mean, n)
//> expect mean = (a[i] + b[i]) / 2
//> require global_load_sectors <= 2 * 5 * n * tiles
//> require global_store_sectors <= 5 * n * tiles
//> work bytes = 12.0 * n * n

__global__ void average(const float* a, const float* b, float* mean,
                        int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || col >= n) return;
  float first = a[row * n + col];
  float second = b[row * n + col];
  mean[row * n + col] = (first + second) / 2;
}

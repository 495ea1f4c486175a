/*
# Coalesce the accesses

*After week 4.*

`average` blends two square pictures of `n` by `n` pixels, so that each
pixel of `mean` is halfway between those of `a` and `b`. Blocks are 32
by 32 threads, with a thread for each pixel and some to spare.

The results are right. But global memory moves in **sectors** of 32
bytes, and this kernel uses only 4 bytes of each sector that it asks
for. Change it so that the lanes of a warp use floats that lie side by
side. Such an access is **coalesced**.

## Limits

A warp's 32 floats fit in 4 sectors, or in 5 if they start in the middle
of one. The limits allow 5 for each array. The kernel now takes 32.

## Hint 1

Open the Warps pane, and step to the first load. How far apart are the
addresses of lane 0 and lane 1?

## Hint 2

The lanes of a warp differ in `threadIdx.x`. Neighbours in memory differ
in `col`. Which of `row` and `col` should come from `x`?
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
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  int col = blockIdx.y * blockDim.y + threadIdx.y;
  if (row >= n || col >= n) return;
  float first = a[row * n + col];
  float second = b[row * n + col];
  mean[row * n + col] = (first + second) / 2;
}

/*
# Coalesce the accesses

`average` blends two square pictures. Its results are right, but it touches
eight times as many sectors as it needs.

Change the kernel so that it meets the `require` lines, which allow little more
than one sector for every 8 floats. The simulator checks them, and a GPU does
not.

## Hint

Step through the first warp, and look at the addresses of its first load. Which
thread index changes from lane to lane? Which of `row` and `col` should?
*/

//> let n = simulated ? 64 : 4096
//> buffer float a[n][n] = uniform(0, 1)
//> buffer float b[n][n] = uniform(0, 1)
//> buffer float mean[n][n]
//> launch average<<<dim3(n / 32, n / 32), dim3(32, 32)>>>(a, b, mean, n)
//> expect mean = (a[i] + b[i]) / 2
//> require global_load_sectors <= 2 * n * n / 7
//> require global_store_sectors <= n * n / 7
//> work bytes = 12.0 * n * n

__global__ void average(const float* a, const float* b, float* mean, int n) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  int col = blockIdx.y * blockDim.y + threadIdx.y;
  float first = a[row * n + col];
  float second = b[row * n + col];
  mean[row * n + col] = (first + second) / 2;
}

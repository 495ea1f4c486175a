// Running sums of many numbers: three plain kernels against CUB's single pass.
//
// The call line runs a host function. So run this file with `kpad run --host`,
// or trust its folder in the window. Both variants also run in the simulator.

//> let n = simulated ? 20000 : 1 << 26
//> cases n = 1, 2049
//> let tiles = ceil_div(n, TILE)
//> buffer unsigned x[n] = 2 * i + 1
//> buffer unsigned sums[n]
//> buffer unsigned totals[tiles]
//> buffer char space[n / 64 + 4096]
//> scratch totals, space
//> variant cub
//> call withCub(x, sums, n, space, size(space))
//> variant threeKernels
//> launch addUpTiles<<<tiles, THREADS>>>(x, totals, n)
//> launch scanTotals<<<1, THREADS>>>(totals, tiles)
//> launch scanTiles<<<tiles, THREADS>>>(x, totals, sums, n)
//> expect sums = unsigned(i + 1) * unsigned(i + 1)
//> work bytes = 8.0 * n

#include <cub/device/device_scan.cuh>

// CUB returns an error if its work space is too small, and that fails the variant.
cudaError_t withCub(const unsigned* x, unsigned* sums, int n, void* space, size_t spaceBytes) {
  return cub::DeviceScan::InclusiveSum(space, spaceBytes, x, sums, n);
}

constexpr int THREADS = 256;
constexpr int TILE = 8 * THREADS;

// Gives the sum of the values up to this thread's, plus `carry`, and adds the
// whole block's sum to `carry`.
__device__ unsigned scanBlock(unsigned value, unsigned& carry) {
  __shared__ unsigned ofWarps[THREADS / 32];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  for (int step = 1; step < 32; step *= 2) {
    const unsigned before = __shfl_up_sync(0xffffffff, value, step);
    if (lane >= step) value += before;
  }
  if (lane == 31) ofWarps[warp] = value;
  __syncthreads();
  value += carry;
  for (int other = 0; other < THREADS / 32; ++other) {
    if (other < warp) value += ofWarps[other];
    carry += ofWarps[other];
  }
  __syncthreads();
  return value;
}

__global__ void addUpTiles(const unsigned* x, unsigned* totals, int n) {
  unsigned own = 0, total = 0;
  for (int k = 0; k < TILE; k += THREADS) {
    const int at = blockIdx.x * TILE + k + threadIdx.x;
    own += at < n ? x[at] : 0;
  }
  scanBlock(own, total);
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

// In place, with one block.
__global__ void scanTotals(unsigned* totals, int tiles) {
  unsigned carry = 0;
  for (int start = 0; start < tiles; start += THREADS) {
    const int at = start + threadIdx.x;
    const unsigned sum = scanBlock(at < tiles ? totals[at] : 0, carry);
    if (at < tiles) totals[at] = sum;
  }
}

__global__ void scanTiles(const unsigned* x, const unsigned* totals, unsigned* sums, int n) {
  unsigned carry = blockIdx.x == 0 ? 0 : totals[blockIdx.x - 1];
  for (int k = 0; k < TILE; k += THREADS) {
    const int at = blockIdx.x * TILE + k + threadIdx.x;
    const unsigned sum = scanBlock(at < n ? x[at] : 0, carry);
    if (at < n) sums[at] = sum;
  }
}

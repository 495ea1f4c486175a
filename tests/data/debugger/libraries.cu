// Kernels whose values come out of libraries.
// The test compares what SHOW prints in the optimised run with what the debugger shows on that line.
// Numbers are exact in their types, so that fusing a product changes none.
//> buffer int in[256] = (i * 37 + 11) % 23 - 5
//> buffer float out[256] = 0
//> variant groups
//> launch groups<<<1, 32>>>(in, out)
//> variant blockScan
//> launch blockScan<<<1, 64>>>(in, out)
//> variant halves
//> launch halves<<<1, 32>>>(in, out)
#include <cooperative_groups.h>
#include <cuda_fp16.h>

#include <cub/block/block_scan.cuh>

#define SHOW(e)                                                                      \
  printf("%d|%d|%d|%s|%.17g\n", blockIdx.y * gridDim.x + blockIdx.x,                 \
         (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x, __LINE__, #e, \
         (double)(e))

struct Larger {
  __device__ int operator()(int a, int b) const { return a > b ? a : b; }
};

__global__ void groups(const int* in, float* out) {
  auto block = cooperative_groups::this_thread_block();
  auto tile = cooperative_groups::tiled_partition<8>(block);
  int rank = tile.thread_rank(), sum = in[block.thread_rank()];
  for (int d = 4; d > 0; d /= 2) {
    sum += tile.shfl_xor(sum, d);
    SHOW(rank); SHOW(sum);
  }
}

__global__ void blockScan(const int* in, float* out) {
  using Scan = cub::BlockScan<int, 64>;
  __shared__ typename Scan::TempStorage storage;
  int items[2] = {in[threadIdx.x], in[threadIdx.x + 64]}, largest, total;
  Scan(storage).InclusiveScan(items[0], largest, Larger());
  __syncthreads();
  Scan(storage).ExclusiveSum(items, items, total);
  SHOW(items[0]); SHOW(items[1]); SHOW(largest); SHOW(total);
}

__global__ void halves(const int* in, float* out) {
  half one = __float2half(in[threadIdx.x] * 0.25f);
  half2 two = __halves2half2(one, __hadd(one, one));
  double third = in[threadIdx.x] / 3.0;
  float huge = threadIdx.x % 2 ? INFINITY : -1e30f;
  SHOW((float)one); SHOW((float)two.y); SHOW(third); SHOW(huge);
}

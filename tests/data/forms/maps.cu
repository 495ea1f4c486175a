// A tensor map by value and by address, which follows its buffer through a swap.
//> options -arch=sm_90
//> buffer int a[3][8][16] = i
//> buffer int b[3][8][16] = -i
//> buffer int first[4][8]
//> buffer int second[4][8]
//> tensormap tiles = a, box(1, 4, size(first, 1))
//> launch by_value<<<1, 32>>>(tiles, first)
//> swap a, b
//> launch by_address<<<1, 32>>>(&tiles, second)
//> expect first = 2 * 128 + (4 + row) * 16 + 8 + col
//> expect second = -(2 * 128 + (4 + row) * 16 + 8 + col)
//> expect a = b[i]
//> expect b = a[i]
#include <cuda.h>
__device__ void fetch(const CUtensorMap* map, int* out) {
  __shared__ alignas(128) int tile[32];
  __shared__ unsigned long long barrier;
  const unsigned at = __cvta_generic_to_shared(&barrier), to = __cvta_generic_to_shared(tile);
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(at) : "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 128;" ::"r"(at) : "memory");
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1, {8, 4, 2}], [%2];" ::"r"(to), "l"(map), "r"(at) : "memory");
  }
  __syncthreads();
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra again; }"
               ::"r"(at) : "memory");
  out[threadIdx.x] = tile[threadIdx.x];
}
__global__ void by_value(const __grid_constant__ CUtensorMap map, int* out) { fetch(&map, out); }
__global__ void by_address(const CUtensorMap* map, int* out) { fetch(map, out); }

// Sizes that are portable and not, in several dimensions, and one that the kernel states itself.
//> options -arch=sm_90
//> buffer int shapes[4] = 0
//> launch shape<<<dim3(4, 2, 2), 32>>>(shapes) cluster(2, 1, 2)
//> launch shape<<<16, 32>>>(shapes + 1) cluster(16)
//> launch own<<<4, 32>>>(shapes + 2)
//> launch shape<<<2, 32>>>(shapes + 3) cluster(2) cooperative
//> expect shapes = i == 0 ? 20102 : i == 1 ? 160101 : i == 2 ? 40101 : 20101
#include <cooperative_groups.h>
__device__ void note(int* out) {
  const dim3 size = cooperative_groups::this_cluster().dim_blocks();
  if (cooperative_groups::this_grid().thread_rank() == 0) *out = size.x * 10000 + size.y * 100 + size.z;
}
template <class T>
__global__ void shape(T* out) { note(out); }
__global__ void __cluster_dims__(4) own(int* out) { note(out); }

// A histogram with too many bins for one block's shared memory. The blocks of a cluster can reach
// each other's, so each keeps a quarter of the bins, and all of them count into all quarters.
//
// Take either cluster.sync() out, and see what the simulator says.
#include <cooperative_groups.h>

//> options -arch=sm_90
//> let n = simulated ? 5000 : 1 << 26
//> let bins = simulated ? 256 : 1 << 16
//> buffer int x[n] = int(i * 40503u % bins)
//> buffer int counts[bins] = 0
//> let blocks = simulated ? 8 : sm_count / 4 * 4
//> launch histogram<<<blocks, simulated ? 128 : 1024, bins / 4 * sizeof(int)>>>(x, counts, n, bins) cluster(4)
//> expect counts = n / bins + (i * 30599u % bins < n % bins)
//> work bytes = 4.0 * n

// x steps through all bins and starts again, and a product with 30599 undoes one with 40503.
__global__ void histogram(const int* x, int* counts, int n, int bins) {
  extern __shared__ int own[];
  const auto cluster = cooperative_groups::this_cluster();
  const int share = bins / cluster.num_blocks();
  for (int bin = threadIdx.x; bin < share; bin += blockDim.x) own[bin] = 0;
  cluster.sync();  // every block has started, and has cleared its bins

  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    int* theirs = cluster.map_shared_rank(own, x[i] / share);
    atomicAdd(&theirs[x[i] % share], 1);
  }
  cluster.sync();  // every block has finished counting

  for (int bin = threadIdx.x; bin < share; bin += blockDim.x)
    atomicAdd(&counts[cluster.block_rank() * share + bin], own[bin]);
}

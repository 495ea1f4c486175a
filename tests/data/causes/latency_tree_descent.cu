// First cause: latency
// A warp descends a large search tree for each key, and each node's address depends on the node before.
//> let levels = simulated ? 14 : 26
//> let warps = simulated ? 16 : 8448
//> let queries = warps * 16
//> buffer float split[1 << levels] = uniform(0, 1)
//> buffer float feature[queries][32] = uniform(0, 1)
//> buffer int leaf[queries]
//> scratch leaf
//> launch descend<<<warps / 8, 256>>>(split, feature, leaf, queries, levels)
__global__ void descend(const float* split, const float* feature, int* leaf, int queries, int levels) {
  int lane = threadIdx.x % 32;
  int warps = gridDim.x * blockDim.x / 32;
  for (int q = (blockIdx.x * blockDim.x + threadIdx.x) / 32; q < queries; q += warps) {
    float mine = feature[q * 32 + lane];
    int node = 1;
    for (int level = 0; level < levels; ++level) {
      float threshold = split[node]; // guilty
      float f = __shfl_sync(0xffffffff, mine, level);
      node = 2 * node + (f > threshold);
    }
    if (lane == 0) leaf[q] = node;
  }
}

// First cause: atomics
// Most edges point at eight hubs, so their global counters are updated one after another.
//> let edges = simulated ? 4096 : 1 << 21
//> let nodes = 4096
//> buffer int target[edges] = i % 16 ? randint(0, 8) : randint(0, nodes)
//> buffer int degree[nodes] = 0
//> scratch degree
//> launch in_degrees<<<edges / 256, 256>>>(target, degree, edges)
__global__ void in_degrees(const int* target, int* degree, int edges) {
  int e = blockIdx.x * blockDim.x + threadIdx.x;
  if (e >= edges) return;
  int node = target[e];
  atomicAdd(&degree[node], 1); // guilty
}

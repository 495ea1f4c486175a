/*
# One wave of a search

Each frontier vertex pushes its own number to its unreached neighbours.
Several may push to one vertex, and `atomicMin` leaves the lowest, in
whatever order they come. Nothing writes `level` during the wave, so
reading it is safe. A whole search would now give the new vertices their
level, and launch again.
*/

//> let n = simulated ? 300 : 10000
//> let wave = 2
//> cases n = 1, 129
//> cases wave = 1
//> buffer int target[n][DEGREE] = randint(0, n)
//> buffer int level[n] = max(-1, int(randint(-3, wave + 1)))
//> buffer int parent[n] = n
//> launch advance<<<ceil_div(n, 128), 128>>>( \
//>     target, level, parent, wave, n)
//> expect parent = level[i] < 0 ? first_to(i, target, level, wave, n) : n
//> require global_load_requests <= 30 * ceil_div(n, 32)

constexpr int DEGREE = 6;

__global__ void advance(const int* target, const int* level, int* parent,
                        int wave, int n) {
  int u = blockIdx.x * blockDim.x + threadIdx.x;
  if (u >= n || level[u] != wave) return;
  for (int e = 0; e < DEGREE; ++e) {
    int v = target[u * DEGREE + e];
    if (level[v] == -1) atomicMin(&parent[v], u);
  }
}

// The check.
__device__ int first_to(int v, const int* target, const int* level,
                        int wave, int n) {
  for (int u = 0; u < n; ++u)
    for (int e = 0; level[u] == wave && e < DEGREE; ++e)
      if (target[u * DEGREE + e] == v) return u;
  return n;
}

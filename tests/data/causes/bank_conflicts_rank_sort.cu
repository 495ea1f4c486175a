// First cause: bank_conflicts
// Each thread keeps its 32 scores side by side in shared memory, so all lanes read the same bank.
//> let lists = simulated ? 128 : 1 << 17
//> buffer float score[32][lists] = uniform(0, 1)
//> buffer int rank[32][lists]
//> scratch rank
//> launch rank_lists<<<lists / 128, 128>>>(score, rank, lists, 32)
__global__ void rank_lists(const float* score, int* rank, int lists, int len) {
  __shared__ float pool[128 * 32];
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  float* mine = pool + threadIdx.x * len;
  for (int k = 0; k < len; ++k) mine[k] = score[k * lists + id];
  for (int k = 0; k < len; ++k) {
    float v = mine[k];
    int below = 0;
    for (int j = 0; j < len; ++j)
      below += mine[j] < v; // guilty
    rank[k * lists + id] = below;
  }
}

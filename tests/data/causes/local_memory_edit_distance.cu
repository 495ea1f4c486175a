// First cause: local_memory
// The table row is indexed by a loop of run-time length, so every cell goes through local memory.
//> let words = simulated ? 256 : 1 << 19
//> buffer unsigned char word[24][words] = randint(97, 123)
//> buffer int distance[words]
//> fill pattern = randint(97, 123)
//> scratch distance
//> launch levenshtein<<<words / 256, 256>>>(word, distance, words, 24, 48)
__constant__ int pattern[64];

__global__ void levenshtein(const unsigned char* word, int* distance, int words, int len, int m) {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  int row[65]; // guilty
  for (int j = 0; j <= m; ++j) row[j] = j;
  for (int i = 0; i < len; ++i) {
    int c = word[i * words + id];
    int diagonal = i;
    int left = i + 1;
    for (int j = 1; j <= m; ++j) {
      int up = row[j]; // guilty
      left = min(min(up, left) + 1, diagonal + (c != pattern[j - 1]));
      row[j] = left; // guilty
      diagonal = up;
    }
  }
  distance[id] = row[m];
}

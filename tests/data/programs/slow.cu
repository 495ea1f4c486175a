// Its argument says how it takes its time, and any second one how many rounds it has.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

const int kLog = 16;
const int kCount = 1 << kLog;

__global__ void count(int* all) { all[blockIdx.x * blockDim.x + threadIdx.x] += 1; }

int main(int argc, char** argv) {
  const int rounds = argc > 2 ? atoi(argv[2]) : 100000000;
  const int mostRounds = 200000000;
  int* all;
  cudaMalloc(&all, kCount * sizeof(int));
  cudaMemset(all, 0, kCount * sizeof(int));
  if (strcmp(argv[1], "counted") == 0)
    for (int round = 0; round < mostRounds; ++round) count<<<kCount / 256, 256>>>(all);
  if (strcmp(argv[1], "given") == 0)
    for (int round = 0; round < rounds; ++round) count<<<1, 32>>>(all);
  if (strcmp(argv[1], "told") == 0) {
    // It goes on until a file appears.
    while (access("enough", F_OK) != 0) count<<<kCount / 256, 256>>>(all);
  }
  // A grid that has shrunk leaves doubt, and any edit of the count makes the program quick.
  if (strcmp(argv[1], "dwindling") == 0 && mostRounds == 200000000)
    for (int round = 0; round < mostRounds; ++round) count<<<1, round == 0 ? 64 : 32>>>(all);
  cudaFree(all);
  puts("done");
}

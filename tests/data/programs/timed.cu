// Work of known lengths in several streams, and then as many short launches as the argument says.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

__global__ void linger(long long nanoseconds) {
  const auto now = [] {
    long long time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
  };
  for (const long long start = now(); now() - start < nanoseconds;) continue;
}
__global__ void count(int* total) { ++*total; }

int main(int argc, char** argv) {
  int* total;
  cudaMalloc(&total, sizeof(int));
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaMemset(total, 0, sizeof(int));
  linger<<<1, 1, 0, second>>>(20000000);
  linger<<<2, 1, 0, first>>>(30000000);
  cudaDeviceSynchronize();
  usleep(30000);

  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal);
  count<<<1, 1, 0, first>>>(total);
  cudaStreamEndCapture(first, &graph);
  cudaGraphInstantiate(&ready, graph);
  cudaGraphLaunch(ready, first);
  for (int round = 0; round < atoi(argv[1]); ++round) {
    if (round % 2 == 0) count<<<1, 1>>>(total);
    if (round % 2 == 1) count<<<1, 1>>>(total);
  }
  int result;
  cudaMemcpy(&result, total, sizeof(int), cudaMemcpyDeviceToHost);
  printf("%d\n", result);
  cudaFree(total);
}

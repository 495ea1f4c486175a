// The smallest experiment: one launch, and what it prints.

//> launch hello<<<2, 4>>>()

__global__ void hello() {
  printf("Hello from block %d, thread %d\n", blockIdx.x, threadIdx.x);
}

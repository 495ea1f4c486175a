/*
# Host code and errors
<!-- open: variant with_copies, pane Program -->

Outside Kernelpad, your own `main()` does the work of the `//>` lines.
It runs on the CPU, which CUDA calls the **host**. The GPU is the
**device**. Each has its own memory, and an ordinary pointer into one is
of no use to the other. So a CUDA program takes five steps.

![The five steps. The data crosses between the memories twice.](figures/host.svg)

A launch only puts the kernel in a queue, and the host goes on at once.
The copy back waits until the kernel has finished.

CUDA throws no exceptions. Each call returns a code, and if you ignore
it, the program carries on with rubbish. So `CHECK` tests every one. A
launch returns nothing, and can fail in two ways:

- It is refused. `cudaGetLastError()` tells you at once.
- The kernel goes wrong while it runs. A later call reports that, so the
  line that fails may not be the guilty one.

Ctrl+R runs `main()`. Ctrl+Return runs the variants, whose `call` lines
time two host functions. One copy each way takes tens or hundreds of
times as long as this kernel. So leave your data on the device for as
long as you can.

Host code can do anything that you can do on your computer, so Kernelpad
may first ask you to trust the folder.

## Try this

- [ ] Press Ctrl+R, and read the answer in the Program pane.
  <!-- done: printed "999 squared is 998001" -->
- [ ] Change `threads = 256` to `threads = 2048` and press Ctrl+R. A
  block may have 1,024 at most. Which `CHECK` notices? Undo that.
  <!-- done: code has "threads = 2048" and printed "failed" -->
- [ ] Change `square_all(device, n)` to `square_all(host, n)` and press
  Ctrl+R. Why does the copy back fail, and not the launch? Undo that.
  <!-- done: code has "square_all(host, n)" and any has fault -->

## Hint

Has the kernel touched any memory yet, at the moment when the launch
returns? Which call is the first to wait for it?
*/

//> let n = simulated ? 1000 : 1 << 24
//> buffer float x[n] = uniform(-1, 1)
//> variant with_copies
//> call there_and_back(x, n)
//> variant kernel_alone
//> call square_all(x, n)
//> expect x = x[i] * x[i]

#include <cstdio>
#include <cstdlib>

#define CHECK(call) check(call, __LINE__)

void check(cudaError_t code, int line) {
  if (code == cudaSuccess) return;
  printf("Line %d failed: %s\n", line, cudaGetErrorString(code));
  exit(1);
}

__global__ void square(float* x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] = x[i] * x[i];
}

void square_all(float* x, int n) {
  int threads = 256;
  square<<<(n + threads - 1) / threads, threads>>>(x, n);
  CHECK(cudaGetLastError());
}

int main() {
  int n = 1000;
  size_t bytes = n * sizeof(float);  // CUDA's sizes are in bytes
  float* host = (float*)malloc(bytes);
  for (int i = 0; i < n; ++i) host[i] = i;

  float* device;
  CHECK(cudaMalloc(&device, bytes));                               // 1
  CHECK(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));  // 2
  square_all(device, n);                                           // 3
  CHECK(cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost));  // 4
  CHECK(cudaFree(device));                                         // 5

  printf("%d squared is %.0f\n", n - 1, host[n - 1]);
  free(host);
}

// For timing: the same kernel, with one copy each way.
void there_and_back(float* x, int n) {
  size_t size = n * sizeof(float);
  static void* copy = malloc(size);  // made once, and kept
  CHECK(cudaMemcpy(copy, x, size, cudaMemcpyDeviceToHost));
  CHECK(cudaMemcpy(x, copy, size, cudaMemcpyHostToDevice));
  square_all(x, n);
}

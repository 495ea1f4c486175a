/*
# Managed memory
<!-- open: pane Program -->

With `cudaMalloc` you keep two copies of an array, and move the data
yourself. `cudaMallocManaged` gives **managed memory**: one pointer that
both the host and the device may use. This program has no `cudaMemcpy`.

The data must still travel. Memory is divided into **pages**, and each
page lies on one side at a time. When the other side touches it, that
access stops, which is called a **page fault**. The driver moves the
page across, and the access goes on.

![The pages follow whoever uses them.](figures/managed.svg)

So the copies are hidden, but they are not gone. Three habits follow.

- Wait for the kernel before the host touches the data. `cudaMemcpy`
  used to do that for you.
- Do not let the host and the device take turns on the same pages in a
  loop, since the pages then move on every turn.
- If you know what a kernel will need, `cudaMemPrefetchAsync` moves it
  beforehand, with no faults.

This is how it works on Linux with a recent GPU. On Windows, pages are
not moved on demand, and the host may not touch any managed memory while
a kernel runs.

This lesson is a whole program, and has no recorded times. The simulator
checks who may touch the memory, but does not model the moving of pages.

## Try this

- [ ] Press Ctrl+R, and open the Timeline pane. Which steps of the
  lesson on host code are missing?
  <!-- done: printed "0 of 1000 are wrong" and viewing Timeline -->
- [ ] Delete the line with `cudaDeviceSynchronize` and press Ctrl+R in
  the simulator. What could the host see on a GPU? Undo that.
  <!-- done: not code has "cudaDeviceSynchronize" and any has fault -->
- [ ] Change `cudaMallocManaged` to `cudaMalloc` and press Ctrl+R. Which
  line is the first to go wrong? Undo that.
  <!-- done: code has "cudaMalloc(" and any has fault -->

## Hint

A launch returns before its kernel has run. Without the wait, the host's
loop races with the kernel, and may see old values, new ones or a
mixture.
*/

#include <cstdio>
#include <cstdlib>

#define CHECK(call) check(call, __LINE__)

void check(cudaError_t code, int line) {
  if (code == cudaSuccess) return;
  printf("Line %d failed: %s\n", line, cudaGetErrorString(code));
  exit(1);
}

__global__ void triple(int* x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= 3;
}

int main() {
  int n = 1000;
  int* x;
  CHECK(cudaMallocManaged(&x, n * sizeof(int)));
  for (int i = 0; i < n; ++i) x[i] = i;  // the host writes

  triple<<<(n + 255) / 256, 256>>>(x, n);  // the device takes over
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());

  int wrong = 0;
  for (int i = 0; i < n; ++i) wrong += x[i] != 3 * i;  // the host reads
  printf("%d of %d are wrong\n", wrong, n);
  CHECK(cudaFree(x));
  return wrong != 0;
}

/*
# CUDA graphs
<!-- open: variant as_graph, pane Program -->

Every launch has a cost of its own. The host must prepare it, and the
GPU leaves a gap before it starts. For a long kernel that is nothing.
For hundreds of tiny ones, it can be most of the time.

A **CUDA graph** is a record of some work and its order. CUDA prepares
it once, and you then start all of it with one call, as often as you
like.

![The kernels are the same. A graph shortens the gaps between them.](figures/graph.svg)

Both variants launch a tiny kernel 200 times. The `graph` line makes
`as_graph` one graph, and it is about twice as fast. These times show
only the GPU's side. The host also makes one call in place of 200.

`main()` shows the host code that this line stands for.

1. **Capture.** Between `cudaStreamBeginCapture` and
   `cudaStreamEndCapture`, a stream's work is recorded and not run.
2. **Instantiate.** `cudaGraphInstantiate` makes the record ready to
   run.
3. **Launch.** `cudaGraphLaunch` runs it.

The first two steps take time, so a graph pays only if you launch it
many times. It also keeps the very arguments that it was captured with.
To give it new input, change what its pointers point to.

## Try this

- [ ] Press Ctrl+R to run `main()`. It captures 5 launches, and each
  adds 1. Why is the total 15?
  <!-- done: printed "The total is 15" -->
- [ ] Change `replays = 3` to `replays = 0`. The five launches are still
  in the code. Predict the total, and press Ctrl+R. Undo that.
  <!-- done: printed "The total is 0" -->
- [ ] Delete the `//` before `amount = 100;`. Predict the total, and
  press Ctrl+R. Why does the new amount make no difference?
  <!-- done: code has "amount = 100" and printed "The total is 15" -->

## Hint

A launch copies its arguments. During a capture, those copies go into
the graph, and the variable is never read again.
*/

//> let n = 256
//> let launches = simulated ? 20 : 200
//> buffer int x[n] = randint(0, 1000)
//> variant one_by_one
//> repeat launches
//>   launch add<<<1, n>>>(x, 1)
//> end
//> variant as_graph
//> graph
//> repeat launches
//>   launch add<<<1, n>>>(x, 1)
//> end
//> expect x = x[i] + launches

#include <cstdio>
#include <cstdlib>

#define CHECK(call) check(call, __LINE__)

void check(cudaError_t code, int line) {
  if (code == cudaSuccess) return;
  printf("Line %d failed: %s\n", line, cudaGetErrorString(code));
  exit(1);
}

__global__ void add(int* x, int amount) { x[threadIdx.x] += amount; }

int main() {
  int amount = 1, replays = 3, total = 0;
  int* x;
  cudaStream_t stream;
  CHECK(cudaMalloc(&x, sizeof(int)));
  CHECK(cudaMemset(x, 0, sizeof(int)));
  CHECK(cudaStreamCreate(&stream));

  cudaGraph_t graph;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int k = 0; k < 5; ++k) add<<<1, 1, 0, stream>>>(x, amount);
  CHECK(cudaStreamEndCapture(stream, &graph));

  cudaGraphExec_t ready;
  CHECK(cudaGraphInstantiate(&ready, graph, 0));

  // amount = 100;
  for (int k = 0; k < replays; ++k)
    CHECK(cudaGraphLaunch(ready, stream));
  CHECK(cudaStreamSynchronize(stream));

  CHECK(cudaMemcpy(&total, x, sizeof(int), cudaMemcpyDeviceToHost));
  printf("The total is %d\n", total);
  CHECK(cudaGraphExecDestroy(ready));
  CHECK(cudaGraphDestroy(graph));
  CHECK(cudaStreamDestroy(stream));
  CHECK(cudaFree(x));
}

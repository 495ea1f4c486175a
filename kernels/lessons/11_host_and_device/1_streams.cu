/*
# Streams
<!-- open: variant four_streams, pane Program -->

A program copies its data in, works on it, and copies the results out. A
GPU has separate engines for copies and for kernels, so doing these in
turn leaves most of it idle.

A **stream** is a queue of work for the GPU. Work in one stream runs in
order, but work in different streams may overlap. A launch names its
stream as its fourth value, and `cudaMemcpyAsync` as its last. Both
return at once.

`pipeline` cuts the data into eight chunks. A chunk's three steps go
into one stream, which keeps them in order. With several streams, one
chunk is copied in while another is worked on and a third is copied out.

![Four chunks, in one stream and in a stream each.](figures/streams.svg)

If each step takes the same time $t$, then $k$ chunks take $(k + 2)\,t$
in place of $3kt$. Here `four_streams` is one and a half to two times as
fast as `one_stream`, depending on how fast the machine copies.

Copies overlap reliably only if the host's memory is **pinned**, so that
the operating system cannot move it while the GPU reads it.
`cudaMallocHost` gives such memory. And since nothing waits by itself
any more, you must wait before you read a result.

## Try this

- [ ] Press Ctrl+R to run `main()`, and open the Timeline pane. Which
  chunks share a stream? The simulator shows the order, but not the
  times.
  <!-- done: printed "The last result" and viewing Timeline -->
- [ ] Delete the line with `cudaDeviceSynchronize` and press Ctrl+R in
  the simulator. What does the host read too soon? Undo that.
  <!-- done: not code has "cudaDeviceSynchronize" and any has fault -->
- [ ] In the launch, change `0, stream>>>` to `0, streams[0]>>>` and
  press Ctrl+R in the simulator. Why is the first chunk safe, but not
  the second? Undo that.
  <!-- done: code has "0, streams[0]" and any has fault -->

## Hint

The second chunk is copied in by `streams[1]`. Does anything make a
kernel in `streams[0]` wait for that copy?
*/

//> let n = simulated ? 1 << 10 : 1 << 25
//> buffer float x[n] = uniform(0, 1)
//> buffer float y[n]
//> variant one_stream
//> call timed(x, y, n, 1)
//> variant four_streams
//> call timed(x, y, n, 4)
//> expect y = churn(x[i])

#include <cstdio>

constexpr int CHUNKS = 8, MOST_STREAMS = 4;

// Enough arithmetic to take about as long as a copy.
__device__ float churn(float value) {
#pragma unroll 50
  for (int k = 0; k < 2000; ++k) value = value * 0.9999f + 0.0001f;
  return value;
}

__global__ void work(float* data) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] = churn(data[i]);
}

// `in` and `out` are pinned, and n is a multiple of 128 * CHUNKS.
cudaError_t pipeline(const float* in, float* out, float* device, int n,
                     int count) {
  static cudaStream_t streams[MOST_STREAMS];  // made once, and kept
  for (cudaStream_t& made : streams)
    if (!made) cudaStreamCreate(&made);

  int size = n / CHUNKS;
  size_t bytes = size * sizeof(float);
  for (int chunk = 0; chunk < CHUNKS; ++chunk) {
    cudaStream_t stream = streams[chunk % count];
    int at = chunk * size;
    cudaMemcpyAsync(device + at, in + at, bytes,
                    cudaMemcpyHostToDevice, stream);
    work<<<size / 128, 128, 0, stream>>>(device + at);
    cudaMemcpyAsync(out + at, device + at, bytes,
                    cudaMemcpyDeviceToHost, stream);
  }
  cudaDeviceSynchronize();
  return cudaGetLastError();  // of any call above
}

int main() {
  int n = 1 << 10;  // on a GPU, make it 1 << 25 to see the overlap
  float *in, *out, *device;
  cudaMallocHost(&in, n * sizeof(float));
  cudaMallocHost(&out, n * sizeof(float));
  cudaMalloc(&device, n * sizeof(float));
  if (cudaGetLastError() != cudaSuccess) return 1;
  for (int i = 0; i < n; ++i) in[i] = 0.5f;
  if (pipeline(in, out, device, n, 4) != cudaSuccess) return 1;
  printf("The last result is %.3f\n", out[n - 1]);
  cudaFreeHost(in);
  cudaFreeHost(out);
  cudaFree(device);
}

// For the variants. The first call, which is not timed, brings the
// input to the host.
cudaError_t timed(const float* x, float* y, int n, int count) {
  static float *in, *out;
  if (!in) {
    cudaMallocHost(&in, n * sizeof(float));
    cudaMallocHost(&out, n * sizeof(float));
    cudaMemcpy(in, x, n * sizeof(float), cudaMemcpyDeviceToHost);
  }
  return pipeline(in, out, y, n, count);
}

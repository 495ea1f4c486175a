// Heat spreads through a plate whose edges stay at 0. Each step reads one
// buffer and writes the other, and then the two swap names. The plate starts
// as one wave, which keeps its shape and shrinks by a known factor each step.
//
// On a small plate, most of the time goes between the launches. A graph cuts
// that, and so does one cooperative launch that makes all the steps itself.

//> let n = simulated ? 30 : 250
//> let steps = simulated ? 6 : 200
//> buffer float a[n][n] = wave(row, n) * wave(col, n)
//> buffer float b[n][n]
//> scratch b
//> let block = dim3(32, 8)
//> let grid = dim3(ceil_div(n, 32), ceil_div(n, 8))

//> variant launches
//> repeat steps
//>   launch step<<<grid, block>>>(a, b, n)
//>   swap a, b
//> end

//> variant one graph
//> graph
//> repeat steps
//>   launch step<<<grid, block>>>(a, b, n)
//>   swap a, b
//> end

//> variant cooperative
//> launch all_steps<<<sm_count, 256>>>(a, b, n, steps) cooperative
//> repeat steps % 2
//>   swap a, b
//> end

//> expect a = a[i] * pow(shrinking(n), steps) atol 1e-5
//> cases n = 1, 33
//> cases steps = 3
//> work bytes = 8.0 * n * n * steps, flops = 6.0 * n * n * steps
//> show a as heatmap

#include <cooperative_groups.h>

constexpr float RATE = 0.2f;

__device__ double wave(int at, int n) { return sinpi((at + 1.0) / (n + 1)); }
__device__ double shrinking(int n) { return 1 - 4 * RATE * (1 - cospi(1.0 / (n + 1))); }

__device__ void update(const float* in, float* out, int n, int y, int x) {
  const float* at = in + y * n + x;
  float around = (x > 0 ? at[-1] : 0) + (x < n - 1 ? at[1] : 0) +
                 (y > 0 ? at[-n] : 0) + (y < n - 1 ? at[n] : 0);
  out[y * n + x] = *at + RATE * (around - 4 * *at);
}

__global__ void step(const float* in, float* out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < n && y < n) update(in, out, n, y, x);
}

__global__ void all_steps(float* in, float* out, int n, int steps) {
  auto grid = cooperative_groups::this_grid();
  for (int done = 0; done < steps; ++done) {
    for (int i = grid.thread_rank(); i < n * n; i += grid.size())
      update(in, out, n, i / n, i % n);
    grid.sync();
    float* written = out;
    out = in;
    in = written;
  }
}

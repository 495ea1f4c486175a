/*
# Stencils
<!-- open: variant plain, pane Counts -->

A **stencil** updates every point of an array from a fixed pattern of
its neighbours, step after step. This one spreads heat through a plate.
A point's new temperature is the mean of five old ones:

$$u' = \frac{u + u_N + u_S + u_W + u_E}{5}$$

Every point must see its neighbours' *old* values. So a step reads one
buffer and writes another, and then the two swap roles. A step must also
be finished everywhere before the next begins. `__syncthreads()` holds
back only one block, so each step is a launch of its own.

A stencil does little arithmetic for its bytes, so it is bound by
memory. `plain` loads five values for each point. In `marching`, a
thread walks down a strip of 8 points. The point below becomes its own,
and its own becomes the one above, so both can stay in registers.

![As a thread moves down, two of its five values are already in registers.](figures/stencil.svg)

That leaves three loads for each point. Each thread also has more loads
on their way at once, and `marching` is about one and a half times as
fast. It cannot gain much more, since every step must still move the
whole plate out of DRAM and back. In three dimensions, the same trick
walks through a stack of planes.

## Try this

- [ ] Note the load sectors of `plain` in the Counts pane. Then choose
  `marching` in Result. Which loads have nearly gone?
  <!-- done: chose marching and viewing Counts -->
- [ ] Change `STRIP = 8` to `STRIP = 2` and run. How many loads does a
  point need now, on average?
  <!-- done: code has "STRIP = 2" and all is correct -->
- [ ] Try to do without the second buffer. In `plain`, change
  `(now, next, n)` to `(now, now, n)`, delete the `swap` line below it,
  and run in the simulator. Which accesses race? Undo that.
  <!-- done: plain is wrong and plain has race -->

## Hint

A strip of $S$ points takes two loads to get started, and three for each
point. That is $3 + 2/S$ on average.
*/

//> let n = simulated ? 32 : 8192
//> let steps = 3
//> let block = dim3(32, 4)
//> buffer float now[n][n] = uniform(0, 100)
//> buffer float next[n][n]
//> variant plain
//> repeat steps
//>   launch plain<<<dim3(n / 32, n / 4), block>>>(now, next, n)
//>   swap now, next  // each name now means the other's memory
//> end
//> variant marching
//> repeat steps
//>   launch marching<<<dim3(n / 32, n / 4 / STRIP), block>>>( \
//>       now, next, n)
//>   swap now, next
//> end
//> expect now = after(steps, now, n, row, col)
//> scratch next
//> work bytes = 8.0 * n * n * steps, flops = 5.0 * n * n * steps
//> show now as heatmap

constexpr int STRIP = 8;

// At an edge, a point stands in for its missing neighbour.
__device__ int place(int n, int row, int col) {
  return min(max(row, 0), n - 1) * n + min(max(col, 0), n - 1);
}

__global__ void plain(const float* u, float* out, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  float north = u[place(n, row - 1, col)];
  float here = u[place(n, row, col)];
  float south = u[place(n, row + 1, col)];
  float west = u[place(n, row, col - 1)];
  float east = u[place(n, row, col + 1)];
  out[row * n + col] = 0.2f * (here + north + south + west + east);
}

// __restrict__ promises that the buffers do not overlap, so that later
// loads need not wait for earlier stores.
__global__ void marching(const float* __restrict__ u,
                         float* __restrict__ out, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int top = (blockIdx.y * blockDim.y + threadIdx.y) * STRIP;
  float north = u[place(n, top - 1, col)];
  float here = u[place(n, top, col)];
  for (int k = 0; k < STRIP; ++k) {
    int row = top + k;
    float south = u[place(n, row + 1, col)];
    float west = u[place(n, row, col - 1)];
    float east = u[place(n, row, col + 1)];
    out[row * n + col] = 0.2f * (here + north + south + west + east);
    north = here;
    here = south;
  }
}

// The check: works back from one point to the first values.
__device__ float after(int steps, const float* u, int n, int r, int c) {
  r = min(max(r, 0), n - 1);
  c = min(max(c, 0), n - 1);
  if (steps == 0) return u[r * n + c];
  float sum = after(steps - 1, u, n, r, c);
  for (int d = -1; d <= 1; d += 2)
    sum += after(steps - 1, u, n, r + d, c) +
           after(steps - 1, u, n, r, c + d);
  return sum / 5;
}

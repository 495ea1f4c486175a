/*
# Coalescing
<!-- open: variant strided, pane Warps -->

Buffers lie in **global memory**, the GPU's large main memory. It is
fetched in pieces of 32 bytes, called **sectors**. When a warp loads,
its 32 lanes make one **request**, and the hardware fetches every sector
that any of them touches. You pay for whole sectors, however little of
each you use.

![Eight lanes load a float each. Side by side, they share one sector.](figures/sectors.svg)

All three variants copy the same array.

- In `strided`, the lanes are 8 floats apart, so each has a sector to
  itself. A warp fetches 1,024 bytes to use 128.
- In `coalesced`, the lanes are side by side, and share 4 sectors. Such
  an access is called **coalesced**. Nothing is wasted, and the copy is
  several times as fast.
- In `four_each`, each lane moves a `float4`, which is four floats. More
  bytes are on their way at once. That brings the copy close to the
  memory's **bandwidth**, the most bytes that it can move in a second.

The rule is that **neighbouring threads should touch neighbouring
addresses**. It holds for stores as well as for loads.

## Try this

- [ ] Put the caret on `float far = x[i];` and press Ctrl+F10. How many
  sectors does the warp fetch, and how much of each does it use?
  <!-- done: at "float far = x[i]" -->
- [ ] Change `stride = 8` to `stride = 2`. Predict the sectors of one
  request. Then run, and read them in the editor's margin.
  <!-- done: changed stride and ran -->
- [ ] Change `near = x[i]` to `near = x[i ^ 1]`, so that lanes swap in
  pairs, and run. The copy is wrong now, but does `coalesced` fetch more
  sectors? Undo that.
  <!-- done: code has "x[i ^ 1]" and coalesced is wrong -->

## Hint

A sector holds 8 floats. What counts is how many different sectors the
warp touches, and not which lane touches which.
*/

//> let n = simulated ? 1 << 12 : 1 << 28
//> let stride = 8  // 1 to 32
//> buffer float x[n] = uniform(0, 1)
//> buffer float y[n]
//> variant strided
//> launch strided<<<dim3(ceil_div(n, 256 * stride), stride), 256>>>( \
//>     x, y, n, stride)
//> variant coalesced
//> launch coalesced<<<ceil_div(n, 256), 256>>>(x, y, n)
//> variant four_each
//> launch four_each<<<ceil_div(n / 4, 256), 256>>>( \
//>     (float4*)x, (float4*)y, n / 4)
//> expect y = x[i] within 0
//> work bytes = 8.0 * n

// Each row of the grid, blockIdx.y, fills in one of the gaps.
__global__ void strided(const float* x, float* y, int n, int stride) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x;
  int i = thread * stride + blockIdx.y;
  if (i < n) {
    float far = x[i];
    y[i] = far;
  }
}

__global__ void coalesced(const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    float near = x[i];
    y[i] = near;
  }
}

__global__ void four_each(const float4* x, float4* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    float4 values = x[i];
    y[i] = values;
  }
}

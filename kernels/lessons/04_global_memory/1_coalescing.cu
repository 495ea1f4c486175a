/*
# Coalescing

Global memory is fetched in **sectors** of 32 bytes. When a warp loads, the
hardware gathers the addresses of its 32 lanes and fetches every sector that
any of them touches. You pay for whole sectors, however little of each you use.

All three variants copy the same array:

- `strided`: lanes are 8 floats apart, so each has a sector to itself. A warp
  fetches 1,024 bytes to use 128.
- `coalesced`: lanes are side by side, and share 4 sectors. Nothing is wasted,
  and the copy is several times faster.
- `four_each`: each lane moves a `float4`. More bytes are on their way at once,
  which brings the copy close to the memory's full bandwidth.

The rule: **neighbouring threads should touch neighbouring addresses.**

## Try this

- Step through the first warp of each variant, and count the sectors.
- Drag `stride` from 1 to 32. When do the sectors per request stop growing?
- Load `x[i ^ 1]`, so that lanes swap in pairs. The copy is now wrong, but does
  it fetch more?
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
  int i = (blockIdx.x * blockDim.x + threadIdx.x) * stride + blockIdx.y;
  if (i < n) {
    float value = x[i];
    y[i] = value;
  }
}

__global__ void coalesced(const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    float value = x[i];
    y[i] = value;
  }
}

__global__ void four_each(const float4* x, float4* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    float4 values = x[i];
    y[i] = values;
  }
}

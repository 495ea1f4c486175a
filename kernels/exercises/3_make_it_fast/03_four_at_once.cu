/*
# Four floats at once

*After week 4.*

`amplify` multiplies each of the `n` samples in `x` by `gain`, and
stores it in `y`. There is a thread for every four samples, and a few to
spare.

Each thread now loads its four floats one by one. The type `float4`
holds four floats, called `x`, `y`, `z` and `w`, and one instruction can
load or store it whole. Use that.

The address of a `float4` must be a multiple of 16 bytes. Both arrays
start at such an address. But `n` need not be a multiple of 4, and you
may not touch anything beyond the end.

## Limits

A request is one load or store by a warp. The limits allow one of each
for every 128 samples, and a few more for the samples that are left over
at the end.

## Hint 1

`reinterpret_cast<const float4*>(x)` is the same memory, seen as an
array of `float4`. Which of its elements holds this thread's samples?

## Hint 2

If all four of the thread's samples exist, load one `float4`, multiply
its members, and store it. Otherwise keep the loop that is there.
*/

//> let n = simulated ? 4096 : 1 << 24
//> cases n = 1, 511, 1030
//> let gain = 1.5f
//> cases gain = 0.3f
//> buffer float x[n] = uniform(-1, 1)
//> buffer float y[n]
//> launch amplify<<<ceil_div(n, 4 * 128), 128>>>(x, y, gain, n)
//> expect y = gain * x[i]
//> require global_load_requests <= ceil_div(n, 128) + 6
//> require global_store_requests <= ceil_div(n, 128) + 6
//> work bytes = 8.0 * n

__global__ void amplify(const float* x, float* y, float gain, int n) {
  int group = blockIdx.x * blockDim.x + threadIdx.x;
  int first = 4 * group;
  for (int i = first; i < min(first + 4, n); ++i) y[i] = gain * x[i];
}

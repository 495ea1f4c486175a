/*
# Four floats at once

A thread with four whole samples moves them with one load and one store,
so a warp needs a quarter of the requests. At most one thread has one to
three samples, and it takes them one by one. A `float4` there would
reach past the end of both arrays.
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
  if (first + 4 <= n) {
    float4 v = reinterpret_cast<const float4*>(x)[group];
    reinterpret_cast<float4*>(y)[group] =
        make_float4(gain * v.x, gain * v.y, gain * v.z, gain * v.w);
    return;
  }
  for (int i = first; i < min(first + 4, n); ++i) y[i] = gain * x[i];
}

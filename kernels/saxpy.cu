// y = a * x + y, in place. In the expect line, y means its first contents,
// and Kernelpad puts them back before each timed run.

//> let n = simulated ? 1 << 12 : 1 << 26
//> buffer float x[n] = uniform(-1, 1)
//> buffer float y[n] = uniform(-1, 1)
//> variant scalar
//> launch saxpy<<<n / 256, 256>>>(2, x, y)
//> variant float4
//> launch saxpy<<<n / 4 / 256, 256>>>(2, (float4*)x, (float4*)y)
//> expect y = 2 * x[i] + y[i]
//> work bytes = 12.0 * n, flops = 2.0 * n

__global__ void saxpy(float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] += a * x[i];
}

__global__ void saxpy(float a, const float4* x, float4* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 u = x[i], v = y[i];
  y[i] = make_float4(a * u.x + v.x, a * u.y + v.y, a * u.z + v.z, a * u.w + v.w);
}

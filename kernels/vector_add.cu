// Adds two vectors. The //> lines take the place of host code:
// they make the buffers, launch the kernel and say what is right.

//> let n = simulated ? 1 << 12 : 1 << 24
//> tune BLOCK = 256, 64, 128, 512
//> buffer float a[n] = uniform(-1, 1)
//> buffer float b[n] = uniform(-1, 1)
//> buffer float c[n]
//> launch add<<<ceil_div(n, BLOCK), BLOCK>>>(a, b, c, n)
//> expect c = a[i] + b[i]
//> work bytes = 12.0 * n, flops = n

__global__ void add(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

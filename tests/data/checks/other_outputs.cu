// Right result: all are correct, and `careless` has a warning on `arg`.
//> buffer float x[64] = uniform(0, 1)
//> buffer float y[64]
//> buffer int arg[64]
//> buffer int work[64]
//> scratch work
//> variant first
//> launch k<<<1, 64>>>(x, y, arg, work, 0, 1)
//> variant same
//> launch k<<<1, 64>>>(x, y, arg, work, 0, 2)
//> variant careless
//> launch k<<<1, 64>>>(x, y, arg, work, 1, 3)
//> expect y = 2 * x[i] ulps 0
__global__ void k(const float* x, float* y, int* arg, int* work, int slip, int junk) {
  int t = threadIdx.x;
  if (t < 9) work[t] = junk;
  y[t] = 2 * x[t];
  arg[t] = t + (t == 5 ? slip : 0);
}

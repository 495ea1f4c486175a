// First cause: none
// The data is double on purpose, and the multiply-adds keep the FP64 units full.
//> let n = simulated ? 256 : 132 * 8 * 256 * 8
//> buffer double pos[n] = uniform(-1, 1)
//> buffer double vel[n] = uniform(-1, 1)
//> scratch pos, vel
//> launch leapfrog<<<n / 256, 256>>>(pos, vel, simulated ? 256 : 1024, 0.001)
__global__ void leapfrog(double* pos, double* vel, int steps, double dt) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double x = pos[i];
  double v = vel[i];
#pragma unroll 16
  for (int s = 0; s < steps; ++s) {
    v = fma(-dt, x, v);
    x = fma(dt, v, x);
  }
  pos[i] = x;
  vel[i] = v;
}

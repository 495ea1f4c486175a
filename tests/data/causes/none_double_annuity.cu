// First cause: none
// Balances are double by design, and their multiply-adds fill the FP64 units.
//> let n = simulated ? 256 : 132 * 8 * 256 * 6
//> buffer double2 balance[n] = make_double2(uniform(100, 1000), 500)
//> buffer double growth[n] = 1 + uniform(0, 1) / 10000
//> scratch balance
//> launch compound<<<n / 256, 256>>>(balance, growth, 2.5, simulated ? 256 : 1536)
__global__ void compound(double2* balance, const double* growth, double deposit, int days) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double2 b = balance[i];
  double g = growth[i];
#pragma unroll 32
  for (int d = 0; d < days; ++d) {
    b.x = fma(b.x, g, deposit);
    b.y = fma(b.y, g, -deposit);
  }
  balance[i] = b;
}

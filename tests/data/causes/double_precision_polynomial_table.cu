// First cause: double_precision
// The coefficients were declared double, so each Horner step converts the float sum up and back.
//> let n = simulated ? 512 : 1 << 22
//> buffer float x[n] = uniform(-1, 1)
//> buffer float y[n]
//> fill coeff = 1.0 / (1 + i)
//> scratch y
//> launch response<48><<<n / 256, 256>>>(x, y)
__constant__ double coeff[48];

template <int TERMS>
__global__ void response(const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float t = x[i];
  float p = 0.0f;
  for (int k = TERMS - 1; k >= 0; --k)
    p = p * t + coeff[k]; // guilty
  y[i] = p;
}

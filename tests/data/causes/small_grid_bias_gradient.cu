// First cause: small_grid, at the launch
// The column sums get one thread for each of 1,024 columns, which is four blocks.
//> let rows = simulated ? 32 : 4096
//> let cols = 1024
//> buffer float act[rows][cols] = normal(0, 1)
//> buffer float grad[rows][cols] = normal(0, 1)
//> buffer float bias_grad[cols]
//> scratch grad, bias_grad
//> launch relu_backward<<<rows * cols / 256, 256>>>(act, grad)
//> launch column_sums<<<cols / 256, 256>>>(grad, bias_grad, rows, cols)
__global__ void relu_backward(const float* act, float* grad) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  grad[i] *= act[i] > 0.0f ? 1.0f : 0.0f;
}

__global__ void column_sums(const float* grad, float* sums, int rows, int cols) {
  int c = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0.0f;
  for (int r = 0; r < rows; ++r) sum += grad[r * cols + c];
  sums[c] = sum;
}

// y = A * x, for a sparse matrix A in the CSR format. The buffers take their
// sizes from matrix.npz, so any other matrix can take its place. In Python:
//
//   np.savez("matrix.npz", starts=A.indptr, columns=A.indices, values=A.data, x=x, y=A @ x)
//
// Each line loads the array that has its buffer's name. NumPy's 64-bit numbers
// are converted to the buffer's type.

//> buffer int starts[] = load("matrix.npz")
//> buffer int columns[] = load("matrix.npz")
//> buffer float values[] = load("matrix.npz")
//> buffer float x[] = load("matrix.npz")
//> let rows = size(starts) - 1
//> buffer float y[rows]
//> launch multiply<<<ceil_div(rows, 128), 128>>>(starts, columns, values, x, y, rows)
//> expect y = load("matrix.npz")
//> work flops = 2 * size(values)

__global__ void multiply(const int* starts, const int* columns, const float* values,
                         const float* x, float* y, int rows) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  float sum = 0;
  for (int at = starts[row]; at < starts[row + 1]; ++at) sum += values[at] * x[columns[at]];
  y[row] = sum;
}

/*
# Sparse matrices

<!-- open: variant thread_per_row, pane Warps -->

A **sparse** matrix is nearly all zeros, so only its other entries are
stored. The usual form is **CSR**, for compressed sparse rows. `values`
holds the entries row after row, `columns` has the column of each, and
`starts` says where each row begins.

![One matrix in both forms. The zeros in ELL are padding, and its columns are stored in the same way.](figures/sparse_matrices.svg)

The job is the product with a vector, $y = Ax$. Each entry is used once,
so the product is bound by memory, and the layout decides its speed.

In `thread_per_row`, each lane walks along its own row. Neighbouring
lanes read a whole row apart, which is not coalesced. A warp also takes
as long as its longest row.

In `warp_per_row`, the lanes read 32 neighbouring entries of one row,
and sum their products with shuffles. With rows of about 64 entries that
is a little faster.

The **ELL** form pads all rows to one length. It stores the first entry
of every row, then the second of every row, and so on. One thread for
each row is then coalesced, and needs no shuffles. But a third of what
`ell` reads is padding. It is the fastest on an H200, and only level
with `warp_per_row` on an H100. One very long row would make it pad all
the others.

No form can coalesce the reads of `x`, which follow the columns. Here
the entries lie near the diagonal, so the caches serve those reads.

## Try this

- [ ] Put the caret on `float entry = values[k]` and press Ctrl+F10. How
  many sectors does the warp touch, and how much of each does it use?
  <!-- done: at "float entry = values[k]" -->
- [ ] Choose `warp_per_row`, and step to `float value = values[k]` in
  the same way. How many sectors is it now?
  <!-- done: chose warp_per_row and at "float value = values[k]" -->
- [ ] In the Buffers pane, drag `mean` down to 4, so that the rows are
  short. On an H200,
  `warp_per_row` is then the slowest by far. Find the reason in the
  editor's margin, or by stepping.
  <!-- done: changed mean and warp_per_row is correct and warp_per_row.global_load_sectors < 1500 -->

## Hint

A row now has about 4 entries, and a warp still has 32 lanes. How many
of them enter the loop?
*/

//> let n = simulated ? 128 : 1 << 19
//> let mean = 64  // 2 to 128
// A row has from a half to one and a half times `mean` entries.
//> let longest = mean + mean / 2
//> let room = (n + 1) * mean
//> buffer int starts[n + 1] = i ? i * mean + randint(0, mean / 2) : 0
//> buffer int columns[room] = (i / mean + randint(0, 128)) % n
//> buffer float values[room] = uniform(0, 1)
//> buffer int ell_columns[longest][n] = pad(columns, starts, col, row)
//> buffer float ell_values[longest][n] = pad(values, starts, col, row)
//> buffer float x[n] = uniform(0, 1)
//> buffer float y[n]
//> variant thread_per_row
//> launch thread_per_row<<<n / 128, 128>>>( \
//>   starts, columns, values, x, y)
//> variant warp_per_row
//> launch warp_per_row<<<n / 4, 128>>>(starts, columns, values, x, y)
//> variant ell
//> launch ell<<<n / 128, 128>>>( \
//>   ell_columns, ell_values, x, y, n, longest)
//> expect y = row_times_x(starts, columns, values, x, i)
//> work bytes = 8.0 * n * mean + 12.0 * n, flops = 2.0 * n * mean

__global__ void thread_per_row(const int* starts, const int* columns,
                               const float* values, const float* x,
                               float* y) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k) {
    float entry = values[k];
    sum += entry * x[columns[k]];
  }
  y[row] = sum;
}

__global__ void warp_per_row(const int* starts, const int* columns,
                             const float* values, const float* x,
                             float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int row = i / 32, lane = i % 32;
  float sum = 0;
  for (int k = starts[row] + lane; k < starts[row + 1]; k += 32) {
    float value = values[k];
    sum += value * x[columns[k]];
  }
  for (int d = 16; d > 0; d /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, d);
  if (lane == 0) y[row] = sum;
}

__global__ void ell(const int* columns, const float* values,
                    const float* x, float* y, int n, int width) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < width; ++k)
    sum += values[k * n + row] * x[columns[k * n + row]];
  y[row] = sum;
}

// Entry k of a row, or 0 beyond the row's end.
template <class T>
__device__ T pad(const T* entries, const int* starts, int row, int k) {
  int at = starts[row] + k;
  return at < starts[row + 1] ? entries[at] : 0;
}

// The check.
__device__ double row_times_x(const int* starts, const int* columns,
                              const float* values, const float* x,
                              int row) {
  double sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k)
    sum += double(values[k]) * x[columns[k]];
  return sum;
}

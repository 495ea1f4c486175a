/*
# More work for each thread
<!-- open: variant fine, pane Counts -->

One thread for each result is the simplest plan, but neighbouring
threads then repeat each other's work. In the tiled product, all the
threads of a column load the very same values from `b_tile`.

**Coarsening** gives each thread several results, so that it does the
common work once. Here a thread works out $R$ elements of one column of
`c`, and keeps their sums in registers. It loads a value of `b_tile`
once, and uses it $R$ times.

![One value of b serves four sums in the same thread.](figures/coarsening.svg)

The loads from shared memory for each multiply-add fall from 2 to

$$\frac{R + 1}{R}$$

`fine` has $R = 1$, and is the kernel of the last lesson with larger
tiles. `coarse` has $R = 8$, and is about twice as fast. Fast libraries
go further, and give each thread a small square of results, so that the
values of `a` are used again too.

Coarsening has a price. Each thread needs more registers, and there are
fewer threads to hide the waits. So the best $R$ depends on the card and
on the size of the job, and you find it by measuring.

## Try this

- [ ] In the Counts pane, note the wavefronts of the lines that read
  `a_tile` and `b_tile`. Then choose `coarse` in Result. Which line has
  become cheaper, and by how much?
  <!-- done: chose coarse and viewing Counts -->
- [ ] Change `each = 8` to `each = 2`. Predict the wavefronts of the
  line that reads `b_tile`, and run.
  <!-- done: code has "each = 2" and ran -->
- [ ] Now make it `each = 32` and run. How many warps does a block have?
  Compare the two kernels' registers in Result.
  <!-- done: code has "each = 32" and ran -->

## Hint

The number of multiply-adds never changes. One load of `b_tile` serves
$R$ of them, while each still needs its own value of `a_tile`.
*/

//> let n = simulated ? 64 : 2048
//> let each = 8
//> let grid = dim3(n / TILE, n / TILE)
//> buffer float a[n][n] = uniform(-1, 1)
//> buffer float b[n][n] = uniform(-1, 1)
//> buffer float c[n][n]
//> variant fine
//> launch product<1><<<grid, dim3(TILE, TILE)>>>(a, b, c, n)
//> variant coarse
//> launch product<each><<<grid, dim3(TILE, TILE / each)>>>(a, b, c, n)
//> expect c = dot(a + row * n, b + col, n) within 1e-4
//> work bytes = 12.0 * n * n, flops = 2.0 * n * n * n

constexpr int TILE = 32;

// R is a constant, so the loops over it unroll and sum[] can be
// kept in registers.
template <int R>
__global__ void product(const float* a, const float* b, float* c,
                        int n) {
  __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y * R;
  int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
  float sum[R] = {};
  for (int start = 0; start < n; start += TILE) {
    for (int r = 0; r < R; ++r) {
      a_tile[ty + r][tx] = a[(row + r) * n + start + tx];
      b_tile[ty + r][tx] = b[(start + ty + r) * n + col];
    }
    __syncthreads();
    for (int k = 0; k < TILE; ++k) {
      float from_b = b_tile[k][tx];
      for (int r = 0; r < R; ++r)
        sum[r] += a_tile[ty + r][k] * from_b;
    }
    __syncthreads();
  }
  for (int r = 0; r < R; ++r) c[(row + r) * n + col] = sum[r];
}

// The check, in double precision.
__device__ double dot(const float* row, const float* column, int n) {
  double sum = 0;
  for (int k = 0; k < n; ++k) sum += double(row[k]) * column[k * n];
  return sum;
}

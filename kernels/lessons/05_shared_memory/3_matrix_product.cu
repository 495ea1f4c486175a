/*
# Tiled matrix product
<!-- open: variant naive, pane Counts -->

Each element of a matrix product is a row of `a` times a column of `b`:

$$c_{ij} = \sum_k a_{ik} \, b_{kj}$$

In `naive`, every thread loads its own row and column from global
memory. That is two loads for each multiply-add. Yet the threads of a
block want the same rows and columns, again and again.

`tiled` loads them once for the whole block. It copies a 16 by 16 tile
of each matrix into shared memory, one element for each thread. After a
barrier, every thread does 16 multiply-adds from the tiles. After
another barrier, the block moves on to the next pair.

![A block walks along a and down b, and adds up one tile of c.](figures/product.svg)

Lanes that read the *same* word of shared memory do not conflict. The
word is **broadcast** to them all in one turn.

Tiles of width $T$ make $T$ times fewer global loads. The kernel is
faster, but by far less than 16 times. The caches already caught many of
the repeats, and each multiply-add still needs two loads from shared
memory. The next lesson deals with those.

## Try this

- [ ] Note the load sectors of `naive` in the Counts pane. Then choose
  `tiled` in Result. Where have the loads of the inner loop gone?
  <!-- done: chose tiled and viewing Counts -->
- [ ] The `tune` line lists values for the macro `TILE`. Press F6 to
  **sweep**, which runs them all. What does doubling `TILE` do to the
  load sectors of `tiled`?
  <!-- done: swept -->
- [ ] Delete the second barrier, the line that ends in `// all done`,
  and run in the simulator. What could a fast warp spoil? Undo that.
  <!-- done: tiled has race -->

## Hint

The first barrier keeps readers back until the tiles are full. What does
a warp do next, once it has finished its 16 multiply-adds?
*/

//> let n = simulated ? 64 : 2048
//> tune TILE = 16, 8, 32
//> let grid = dim3(n / TILE, n / TILE)
//> buffer float a[n][n] = uniform(-1, 1)
//> buffer float b[n][n] = uniform(-1, 1)
//> buffer float c[n][n]
//> variant naive
//> launch naive<<<grid, dim3(TILE, TILE)>>>(a, b, c, n)
//> variant tiled
//> launch tiled<<<grid, dim3(TILE, TILE)>>>(a, b, c, n)
//> expect c = dot(a + row * n, b + col, n) within 1e-4
//> work bytes = 12.0 * n * n, flops = 2.0 * n * n * n

#define TILE 16

__global__ void naive(const float* a, const float* b, float* c, int n) {
  int row = blockIdx.y * TILE + threadIdx.y;
  int col = blockIdx.x * TILE + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k) {
    float from_a = a[row * n + k];
    float from_b = b[k * n + col];
    sum += from_a * from_b;
  }
  c[row * n + col] = sum;
}

__global__ void tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    a_tile[ty][tx] = a[row * n + start + tx];
    b_tile[ty][tx] = b[(start + ty) * n + col];
    __syncthreads();  // all loaded
    for (int k = 0; k < TILE; ++k) {
      float from_a = a_tile[ty][k];
      float from_b = b_tile[k][tx];
      sum += from_a * from_b;
    }
    __syncthreads();  // all done
  }
  c[row * n + col] = sum;
}

// The check, in double precision.
__device__ double dot(const float* row, const float* column, int n) {
  double sum = 0;
  for (int k = 0; k < n; ++k) sum += double(row[k]) * column[k * n];
  return sum;
}

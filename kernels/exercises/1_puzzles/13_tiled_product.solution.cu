/*
# A product in tiles

Each step loads two tiles together, and then every thread adds 16
products from shared memory. So the block loads a sixteenth of what it
did. Zeros fill the tiles where a matrix ends, which spares the inner
loop any test. The second barrier keeps a quick warp from loading the
next tiles while a slow one still reads these.
*/

//> let m = simulated ? 20 : 500
//> let k = simulated ? 50 : 200
//> let n = simulated ? 35 : 700
//> cases m = 1
//> cases k = 15
//> cases n = 17
//> let across = ceil_div(n, TILE)
//> let down = ceil_div(m, TILE)
//> let steps = ceil_div(k, TILE)
//> buffer float a[m][k] = uniform(0, 1)
//> buffer float b[k][n] = uniform(0, 1)
//> buffer float c[m][n]
//> launch product<<<dim3(across, down), dim3(TILE, TILE)>>>( \
//>     a, b, c, m, k, n)
//> expect c = dot(&a[row * k], &b[col], n, k)
//> require global_load_requests <= 32 * steps * across * down
//> require global_store_requests <= 24 * across * down

constexpr int TILE = 16;

__global__ void product(const float* a, const float* b, float* c,
                        int m, int k, int n) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int x = threadIdx.x, col = blockIdx.x * TILE + x;
  int y = threadIdx.y, row = blockIdx.y * TILE + y;
  float sum = 0;
  for (int s = 0; s < k; s += TILE) {
    left[y][x] = row < m && s + x < k ? a[row * k + s + x] : 0;
    right[y][x] = s + y < k && col < n ? b[(s + y) * n + col] : 0;
    __syncthreads();
    for (int j = 0; j < TILE; ++j) sum += left[y][j] * right[j][x];
    __syncthreads();
  }
  if (row < m && col < n) c[row * n + col] = sum;
}

// The check.
__device__ double dot(const float* p, const float* q, int gap, int count) {
  double total = 0;
  for (; count > 0; --count, ++p, q += gap) total += double(*p) * *q;
  return total;
}

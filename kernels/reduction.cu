// Sums a vector. There is no expect line, so the later variants are
// compared with the first. Integers make every order give the same sum.

//> let n = simulated ? 1 << 13 : 1 << 26
//> let blocks = min(ceil_div(n, BLOCK), 2048)
//> buffer int x[n] = randint(-10, 11)
//> buffer int total[1] = 0
//> variant atomics
//> launch atomics<<<ceil_div(n, BLOCK), BLOCK>>>(x, total, n)
//> variant tree
//> launch tree<<<ceil_div(n, BLOCK), BLOCK>>>(x, total, n)
//> variant shuffles
//> launch shuffles<<<blocks, BLOCK>>>(x, total, n)
//> work bytes = 4.0 * n

constexpr int BLOCK = 256;

__global__ void atomics(const int* x, int* total, int n) {
  int i = blockIdx.x * BLOCK + threadIdx.x;
  if (i < n) atomicAdd(total, x[i]);
}

__global__ void tree(const int* x, int* total, int n) {
  __shared__ int part[BLOCK];
  int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
  part[t] = i < n ? x[i] : 0;
  for (int half = BLOCK / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) part[t] += part[t + half];
  }
  if (t == 0) atomicAdd(total, part[0]);
}

__global__ void shuffles(const int* x, int* total, int n) {
  int sum = 0;
  for (int i = blockIdx.x * BLOCK + threadIdx.x; i < n; i += gridDim.x * BLOCK) sum += x[i];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(~0u, sum, d);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}

/*
# Fewer threads than elements

This is a **grid-stride loop**. In each pass the grid covers one stretch
of the array, and then every thread moves on by the size of the grid. No
two threads ever meet, neighbours stay neighbours, and the loop's test
is also the guard.
*/

//> let n = simulated ? 3000 : 1 << 22
//> let blocks = simulated ? 4 : 1024
//> let threads = 128
//> cases n = 1
//> cases blocks = 7
//> cases threads = 96
//> buffer float rate[n] = uniform(0.01, 0.05)
//> buffer float balance[n] = uniform(100, 1000)
//> launch add_interest<<<blocks, threads>>>(balance, rate, n)
//> expect balance = balance[i] * (1 + rate[i])
//> require global_load_sectors <= 4 * ceil_div(n, 8)

__global__ void add_interest(float* balance, const float* rate, int n) {
  int first = blockIdx.x * blockDim.x + threadIdx.x;
  int stride = gridDim.x * blockDim.x;
  for (int i = first; i < n; i += stride) balance[i] *= 1 + rate[i];
}

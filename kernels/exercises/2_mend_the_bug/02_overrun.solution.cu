/*
# Find the overrun

A guard must cover every index that a thread uses. `i < n` protects
`price[i]`, but `price[i + 1]` needs `i + 1 < n`. The last thread uses
today's price twice, and so stores 0. Returning early would have left
its element unwritten.
*/

//> let n = simulated ? 1000 : 1000000
//> cases n = 1, 128, 129
//> buffer float price[n] = uniform(90, 110)
//> buffer float change[n]
//> launch changes<<<ceil_div(n, 128), 128>>>(price, change, n)
//> expect change = i == n - 1 ? 0 : price[i + 1] - price[i]
//> require global_store_requests <= 4 * ceil_div(n, 32)

__global__ void changes(const float* price, float* change, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float today = price[i];
  float tomorrow = i + 1 < n ? price[i + 1] : today;
  change[i] = tomorrow - today;
}

/*
# Many blocks and a guard

`blockIdx.x * blockDim.x + threadIdx.x` numbers the threads of the whole
grid from 0. The test `i < n` is the **guard**. Without it, the spare
threads of the last block would read and write beyond the arrays.
*/

//> let n = simulated ? 1000 : 1000000
//> cases n = 1, 127, 129
//> buffer int price[n] = randint(1, 5000)
//> buffer int count[n] = randint(1, 20)
//> buffer int cost[n]
//> launch bill<<<ceil_div(n, 128), 128>>>(price, count, cost, n)
//> expect cost = price[i] * count[i]
//> require global_store_requests <= 4 * ceil_div(n, 32)

__global__ void bill(const int* price, const int* count, int* cost,
                     int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) cost[i] = price[i] * count[i];
}

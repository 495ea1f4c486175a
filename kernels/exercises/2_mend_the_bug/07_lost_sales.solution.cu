/*
# Where did the money go?

Two threads that both load the old total each store their own sum, and
the later store wipes out the earlier. This is a **lost update**.
`atomicAdd` lets nothing come between its load and its store. Integer
sums are the same in any order, so the result no longer depends on which
thread is first.
*/

//> let n = simulated ? 1000 : 1000000
//> cases n = 1, 127, 129
//> buffer int shop[n] = randint(0, SHOPS)
//> buffer int amount[n] = randint(1, 500)
//> buffer int takings[SHOPS] = randint(0, 10000)
//> launch add_up<<<ceil_div(n, 128), 128>>>(shop, amount, takings, n)
//> expect takings = takings[i] + sold_at(i, shop, amount, n)
//> require global_load_requests <= 4 * ceil_div(n, 32) + 4

constexpr int SHOPS = 20;

__global__ void add_up(const int* shop, const int* amount, int* takings,
                       int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&takings[shop[i]], amount[i]);
}

// The check.
__device__ int sold_at(int which, const int* shop, const int* amount,
                       int n) {
  int sum = 0;
  for (int k = 0; k < n; ++k) sum += shop[k] == which ? amount[k] : 0;
  return sum;
}

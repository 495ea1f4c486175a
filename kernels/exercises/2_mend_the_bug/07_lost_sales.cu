/*
# Where did the money go?

*After week 7.*

A chain has `SHOPS` shops, and has made `n` sales. Sale `i` brought in
`amount[i]` at the shop with the number `shop[i]`. `add_up` should add
every sale to its shop's element of `takings`, which already holds the
takings of earlier days.

```
shop       1   0   1
amount     5   7   2
takings   10  20   becomes   17  27
```

There is a thread for each sale, and a few to spare. The kernel is right
for one sale, but with many, most of the money vanishes. Find out why,
and mend it.

## Limits

The limit on loads lets each thread load four times. So it refuses a
kernel in which one thread goes through all the sales.

## Hint 1

`+=` is three steps: a load, an addition and a store. Play them through
for two threads with the same shop, when both load before either stores.

## Hint 2

A barrier cannot help, since the threads may be in different blocks.
`atomicAdd(address, value)` does all three steps as one.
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
  if (i < n) takings[shop[i]] += amount[i];
}

// The check.
__device__ int sold_at(int which, const int* shop, const int* amount,
                       int n) {
  int sum = 0;
  for (int k = 0; k < n; ++k) sum += shop[k] == which ? amount[k] : 0;
  return sum;
}

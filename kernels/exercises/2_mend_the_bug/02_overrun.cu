/*
# Find the overrun

*After week 2.*

`changes` should store how much a price moves from each of `n` days to
the next. The last day has no next day, so its change is 0.

```
price    100  103  101
change     3   -2    0
```

There is a thread for each day, and a few to spare. The kernel has a
guard, and on a GPU it may well run without a fault. Yet one thread
reads memory that is not its own. Run it in the simulator, find that
thread, and mend the kernel.

## Limits

The limit on stores asks that all threads share the work: a warp that
stores together makes one request, and a thread that stores alone makes
one for each element.

## Hint 1

The guard shows that `i` is inside the array. Is that the only index in
use?

## Hint 2

The last day's thread must not read `price[i + 1]`, but it must still
write its element. So a stricter guard at the top is not enough.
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
  float tomorrow = price[i + 1];
  change[i] = tomorrow - today;
}

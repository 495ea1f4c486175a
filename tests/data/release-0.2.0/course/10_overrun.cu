/*
# Find the overrun

`changes` should store how much a price moves from each day to the next. The
last day has no next day, so its change is 0.

The kernel has a guard, and on a GPU it may well run without a fault. Yet one
thread reads memory that is not its own. Run it in the simulator, find that
thread, and mend the kernel. Leave the `//>` lines as they are.

## Hint

The guard shows that `i` is inside the array. Is that the only index in use? The
last thread must still write its element.
*/

//> let n = simulated ? 1000 : 1000000
//> buffer float price[n] = uniform(90, 110)
//> buffer float change[n]
//> launch changes<<<ceil_div(n, 128), 128>>>(price, change, n)
//> expect change = i == n - 1 ? 0 : price[i + 1] - price[i]

__global__ void changes(const float* price, float* change, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float today = price[i];
  float tomorrow = price[i + 1];
  change[i] = tomorrow - today;
}

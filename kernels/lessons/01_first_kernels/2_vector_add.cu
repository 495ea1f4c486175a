/*
# Vector add

On a CPU you add two vectors with a loop. That loop also runs on a GPU, as
`one_thread` shows, but a single GPU thread is slow: it spends nearly all its
time waiting for memory while the rest of the chip is idle.

In `thread_each` the loop has gone. Its body is the kernel, and its counter is
the thread's index. Thousands of threads now wait for memory together, and the
same sums finish hundreds of times sooner.

Blocks are whole, and `n` is seldom a multiple of their size. So the launch
rounds up with `ceil_div`, and `if (i < n)` keeps the spare threads of the last
block away from memory that is not theirs.

## Try this

- Remove `if (i < n)` and run in the simulator. Which thread is caught?
- Launch `n / 256` blocks instead. Which elements are never written?
- Compute `a * b + 1`, and change the `expect` line to match.
*/

//> let n = simulated ? 1000 : 250000
//> buffer float a[n] = uniform(-1, 1)
//> buffer float b[n] = uniform(-1, 1)
//> buffer float c[n]
//> variant one_thread
//> launch add_all<<<1, 1>>>(a, b, c, n)
//> variant thread_each
//> launch add_one<<<ceil_div(n, 256), 256>>>(a, b, c, n)
//> expect c = a[i] + b[i]
//> work bytes = 12.0 * n, flops = n

__global__ void add_all(const float* a, const float* b, float* c, int n) {
  for (int i = 0; i < n; ++i) {
    float left = a[i];
    float right = b[i];
    c[i] = left + right;
  }
}

__global__ void add_one(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    float left = a[i];
    float right = b[i];
    c[i] = left + right;
  }
}

/*
# Keep the positive ones

*After week 8.*

Copy the positive elements of each row of `x` to the start of the same
row of `kept`, in their order and with no gaps. Store how many there are
in `count`. The rest of `kept` starts as 0, and must stay so. This is
called **compaction**.

```
x      4 -1  0  7  2
kept   4  7  2  0  0     count 3
```

Block `b` takes row `b`. It has `BLOCK` threads, and the row has `width`
elements, at most `BLOCK`.

`block_scan` is there for you to call. It has barriers, so all threads
of a block must call it, even the spare ones.

## Limits

Use no atomics: a counter would hand out places in whatever order the
threads arrive. The limits on loads and barriers leave room for two
scans, but not for a loop over the row.

## Hint 1

An element's place depends on just one number: how many elements before
it are kept.

## Hint 2

Scan a flag that is 1 if the thread's element is kept, and otherwise 0.
The scan includes the thread's own flag, and places count from 0. Which
thread learns the count?
*/

//> let rows = simulated ? 6 : 4096
//> let width = 128
//> cases width = 1, 33, 127
//> buffer int x[rows][width] = randint(0, 8) == 0 ? 0 : randint(-99, 200)
//> buffer int kept[rows][width] = 0
//> buffer int count[rows]
//> launch compact<<<rows, BLOCK>>>(x, kept, count, width)
//> expect kept = positive_number(col, x + row * width, width)
//> expect count = positives(x + i * width, width)
//> require atomics == 0
//> require global_load_requests <= 12 * rows
//> require shared_load_requests <= 100 * rows
//> require barriers <= 200 * rows

constexpr int BLOCK = 128;

// Gives thread t the sum of the values of threads 0 to t.
__device__ int block_scan(int value) {
  __shared__ int passed[BLOCK];
  for (int d = 1; d < BLOCK; d *= 2) {
    passed[threadIdx.x] = value;
    __syncthreads();
    if (threadIdx.x >= d) value += passed[threadIdx.x - d];
    __syncthreads();
  }
  return value;
}

__global__ void compact(const int* x, int* kept, int* count, int width) {
  // Your code here.
}

// The check.
__device__ int positives(const int* row, int width) {
  int found = 0;
  for (int k = 0; k < width; ++k) found += row[k] > 0;
  return found;
}

__device__ int positive_number(int wanted, const int* row, int width) {
  for (int k = 0; k < width; ++k)
    if (row[k] > 0 && wanted-- == 0) return row[k];
  return 0;
}

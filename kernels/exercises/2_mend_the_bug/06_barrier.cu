/*
# Find the broken barrier

*After week 7.*

Each block of `others` takes one row of `WIDTH` scores, with a thread
for each. It adds up the row with a tree, and then stores for each
player the total of all the others.

```
score   5  1  2  4
rest    7 11 10  8
```

The author knew that every round of the tree needs a barrier, but
something is still amiss. Run it in the simulator: on a GPU, a mistake
like this can give wrong results or hang. Mend the kernel, and keep the
tree.

## Limits

The limits leave room for any tree. They refuse a loop over the whole
row, in shared or in global memory, and more than one atomic for each
warp.

## Hint 1

`__syncthreads()` waits for the whole block. In the first round, which
threads reach the one in the loop? Where do the others go?

## Hint 2

Only the addition belongs under `t < half`. The barrier must stay in the
loop, where every thread passes it.
*/

//> let rows = simulated ? 4 : 1 << 14
//> cases rows = 1
//> buffer int score[rows][WIDTH] = randint(1, 1000)
//> buffer int rest[rows][WIDTH]
//> launch others<<<rows, WIDTH>>>(score, rest)
//> expect rest = row_sum(score + row * WIDTH) - score[i]
//> require global_load_requests <= 12 * rows
//> require shared_load_requests <= 100 * rows
//> require atomics <= 4 * rows

constexpr int WIDTH = 128;

__global__ void others(const int* score, int* rest) {
  __shared__ int part[WIDTH];
  int t = threadIdx.x, i = blockIdx.x * WIDTH + t;
  int own = score[i];
  part[t] = own;
  for (int half = WIDTH / 2; half > 0; half /= 2) {
    if (t < half) {
      __syncthreads();
      part[t] += part[t + half];
    }
  }
  __syncthreads();
  rest[i] = part[0] - own;
}

// The check.
__device__ int row_sum(const int* row) {
  int sum = 0;
  for (int k = 0; k < WIDTH; ++k) sum += row[k];
  return sum;
}

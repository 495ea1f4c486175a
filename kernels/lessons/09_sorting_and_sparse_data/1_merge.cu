/*
# Merge

<!-- open: variant four_each, pane Warps -->

A **merge** joins two sorted arrays, `a` and `b`, into one sorted array
`c`. One thread does it by taking the smaller of the two next values,
again and again. But how can a second thread start in the middle?

The first $k$ values of `c` are the first $i$ of `a` and the first
$j = k - i$ of `b`. This $i$ is called the **co-rank** of $k$. It is the
split at which nothing taken is larger than anything left:

$$a_{i-1} \le b_j \quad \text{and} \quad b_{j-1} < a_i$$

![The first 4 values of c are 3 from a and 1 from b.](figures/merge.svg)

A binary search finds it in about $\log_2 n$ steps, with no merging. So
each thread owns a stretch of `c`, searches for where its inputs start,
and merges from there. All threads have equal work, whatever the data,
and none waits for another.

How long should a stretch be? In `one_each`, every output pays for a
whole search. `four_each` shares a search between four outputs, and is
about twice as fast. In `many_each` the searches cost next to nothing,
but neighbouring lanes work 128 values apart. Its accesses are not
coalesced, and it is the slowest by far.

Merging sorted stretches in pairs, until one is left, is **merge sort**.

## Try this

- [ ] Put the caret on `int j = first - i` and press Ctrl+F10. Then look
  at `i` in the Variables pane. Why is it less than half of `first` in
  most lanes?
  <!-- done: at "int j = first - i" -->
- [ ] A warp's store touches 4 sectors in `one_each`, and 32 in
  `many_each`. Change `each = 128` to `each = 2`, predict the new
  number, and run.
  <!-- done: changed each and many_each.global_store_sectors == 1024 -->
- [ ] Change `co_rank(a, b, n, first)` to the guess `first / 2` and run.
  For what inputs would the guess be right? Undo that.
  <!-- done: code has "i = first / 2" and four_each is wrong -->

## Hint

Look at the `buffer` lines. The values of `a` rise by about 10 at each
step, and those of `b` by about 7. Which has more values below 100?
*/

//> let n = simulated ? 1 << 11 : 1 << 24
//> buffer int a[n] = 10 * i + randint(0, 10)
//> buffer int b[n] = 7 * i + randint(0, 7)
//> buffer int c[2 * n]
//> variant one_each
//> launch merge<<<ceil_div(2 * n, 128), 128>>>(a, b, c, n, 1)
//> variant four_each
//> launch merge<<<ceil_div(2 * n, 128 * 4), 128>>>(a, b, c, n, 4)
//> variant many_each
//> let each = 128  // 1 to 256
//> launch merge<<<ceil_div(2 * n, 128 * each), 128>>>(a, b, c, n, each)
//> expect c = kth_smallest(a, b, n, i)
//> work bytes = 16.0 * n
//> show c as plot

// How many of the first k values of c come from a.
__device__ int co_rank(const int* a, const int* b, int n, int k) {
  int low = max(0, k - n), high = min(k, n);
  while (low < high) {
    int i = (low + high) / 2, j = k - i;
    if (a[i] <= b[j - 1]) low = i + 1;  // i is too small
    else high = i;
  }
  return low;
}

__global__ void merge(const int* a, const int* b, int* c, int n,
                      int each) {
  int first = (blockIdx.x * blockDim.x + threadIdx.x) * each;
  if (first >= 2 * n) return;
  int i = co_rank(a, b, n, first);
  int j = first - i;
  for (int k = first; k < min(first + each, 2 * n); ++k) {
    bool from_a = j == n || (i < n && a[i] <= b[j]);
    c[k] = from_a ? a[i++] : b[j++];
  }
}

// The check finds the largest value with at most k others below it.
__device__ int count_below(const int* x, int n, int value) {
  int count = 0;
  for (int step = 1 << (31 - __clz(n)); step > 0; step /= 2)
    if (count + step <= n && x[count + step - 1] < value) count += step;
  return count;
}

__device__ int kth_smallest(const int* a, const int* b, int n, int k) {
  int value = 0;
  for (int step = 1 << (31 - __clz(10 * n)); step > 0; step /= 2) {
    int next = value + step;
    if (count_below(a, n, next) + count_below(b, n, next) <= k)
      value = next;
  }
  return value;
}

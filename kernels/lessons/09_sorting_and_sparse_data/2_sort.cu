/*
# Radix sort

<!-- open: variant radix, pane Buffers -->

To sort in parallel, each thread works out where its value, or **key**,
belongs. Here each block sorts a row of 256 keys. In `compare_all`, a
thread counts the keys that go before its own, which takes 256
comparisons.

**Radix sort** compares nothing. Each pass looks at one bit, from the
lowest up, and moves the keys with a 0 there in front of those with a 1.

![Two passes sort keys of two bits. Shaded keys have a 1 in the bit that comes next.](figures/sort.svg)

A pass is **stable**: keys with the same bit keep their order. So it
does not spoil what the earlier passes did.

Suppose that $b$ of the keys before thread $t$ have a 1, and that $z$
keys of the row have a 0. A key with a 0 then goes to place $t - b$, and
one with a 1 to $z + b$.

Finding $b$ is an exclusive scan of single bits, for which a warp has a
shortcut. `__ballot_sync` gives every lane a word with one bit from each
lane, and `__popc` counts the ones in a word. The warps pass their
counts on through shared memory.

With keys of 8 bits, `radix` is about four times faster. Its work grows
with the number of keys times their bits, and that of `compare_all` with
the square of the number of keys. Libraries sort whole arrays in this
way, with scans across blocks and several bits in each pass.

## Try this

- [ ] Drag `passes` down to 7. The plot now jumps between two rising
  lines. What do the keys of the upper line have in common?
  <!-- done: changed passes and radix is wrong -->
- [ ] Drag `passes` back to 8. Change `key >> bit` to
  `key >> (7 - bit)` and run, so that the highest bit goes first. Which
  bit now decides the order most? Undo that.
  <!-- done: not changed passes and code has "7 - bit" and radix is wrong -->
- [ ] Change `WIDTH - ones + before` to `WIDTH - 1 - before` and run.
  Each pass still puts the zeros first. Why does the sort fail? Undo
  that.
  <!-- done: code has "WIDTH - 1 - before" and radix is wrong -->

## Hint 1

After $p$ passes, the keys are in the order of their lowest $p$ bits.
The last pass always has the last word.

## Hint 2

`WIDTH - 1 - before` fills the row from its end, so the keys with a 1
come out in reverse order. Is that stable?
*/

//> let rows = simulated ? 1 : 1 << 14
//> let bits = 8  // 1 to 8
//> let passes = 8  // 0 to 8
//> buffer int x[rows][WIDTH] = randint(0, 1 << bits)
//> buffer int sorted[rows][WIDTH]
//> variant compare_all
//> launch compare_all<<<rows, WIDTH>>>(x, sorted)
//> variant radix
//> launch radix<<<rows, WIDTH>>>(x, sorted, passes)
//> expect sorted = kth_smallest(x + row * WIDTH, col, bits)
//> show sorted as plot

constexpr int WIDTH = 256, WARPS = WIDTH / 32;

__global__ void compare_all(const int* x, int* sorted) {
  int t = threadIdx.x, start = blockIdx.x * WIDTH;
  int key = x[start + t], place = 0;
  for (int k = 0; k < WIDTH; ++k) {
    int other = x[start + k];
    place += other < key || (other == key && k < t);
  }
  sorted[start + place] = key;
}

// Counts the threads that have `one` set: those before this, and all.
__device__ void count_ones(bool one, int& before, int& all) {
  __shared__ int in_warp[WARPS];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  unsigned votes = __ballot_sync(0xffffffff, one);
  if (lane == 0) in_warp[warp] = __popc(votes);
  all = __syncthreads_count(one);  // a barrier that also counts
  before = __popc(votes & ((1u << lane) - 1));
  for (int w = 0; w < WARPS; ++w)
    if (w < warp) before += in_warp[w];
}

__global__ void radix(const int* x, int* sorted, int passes) {
  __shared__ int keys[WIDTH];
  int t = threadIdx.x, start = blockIdx.x * WIDTH;
  int key = x[start + t];
  for (int bit = 0; bit < passes; ++bit) {
    bool one = (key >> bit) & 1;
    int before, ones;
    count_ones(one, before, ones);
    int place = one ? WIDTH - ones + before : t - before;
    keys[place] = key;
    __syncthreads();
    key = keys[t];
  }
  sorted[start + t] = key;
}

// The check finds the largest value with at most k keys below it.
__device__ int kth_smallest(const int* row, int k, int bits) {
  int value = 0;
  for (int step = 1 << (bits - 1); step > 0; step /= 2) {
    int below = 0;
    for (int j = 0; j < WIDTH; ++j) below += row[j] < value + step;
    if (below <= k) value += step;
  }
  return value;
}

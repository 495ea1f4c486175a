/*
# Merge two sorted arrays

An element's place is its index in its own array, plus the number of
elements of the other array that go before it. A binary search finds
that number. Among equal values, those from `a` go first, so the two
searches treat a tie differently. If they treated it alike, two elements
would claim one place and leave another empty.
*/

//> let m = simulated ? 600 : 20000
//> let n = simulated ? 333 : 15000
//> cases m = 1
//> cases n = 1, 141, 1500
//> buffer int a[m] = rising(i, m, randint(0, 1000))
//> buffer int b[n] = 100 + rising(i, n, randint(0, 1000)) / 2
//> buffer int merged[m + n]
//> launch merge<<<ceil_div(m + n, 128), 128>>>(a, b, merged, m, n)
//> expect merged = in_order(i, a, a + m, b, b + n)
//> require global_load_requests <= 80 * ceil_div(m + n, 32)
//> require global_store_requests <= 12 * ceil_div(m + n, 32)

// How many of the sorted values are less than the bound.
__device__ int count_below(const int* values, int count, int bound) {
  int low = 0, high = count;
  while (low < high) {
    int middle = (low + high) / 2;
    if (values[middle] < bound)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

__global__ void merge(const int* a, const int* b, int* merged, int m,
                      int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, j = i - m;
  if (i < m)
    merged[i + count_below(b, n, a[i])] = a[i];
  else if (j < n)
    merged[j + count_below(a, m, b[j] + 1)] = b[j];
}

// The check, and its inputs: random values below 1,000 that never fall.
__device__ int rising(int i, int count, int chance) {
  return (i * 1000 + chance) / count;
}

__device__ int in_order(int place, const int* a, const int* a_end,
                        const int* b, const int* b_end) {
  int value = 0;
  for (int k = 0; k <= place; ++k)
    value = b == b_end || (a != a_end && *a < *b) ? *a++ : *b++;
  return value;
}

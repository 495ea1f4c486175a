/*
# Merge two sorted arrays

*After week 9.*

`a` has `m` integers and `b` has `n`, each in rising order. Store all of
them in `merged`, in rising order. Values may repeat, within an array
and between the two.

```
a        1 4 4 9
b        2 4 7
merged   1 2 4 4 4 7 9
```

There are `m + n` threads, and a few to spare. The usual merge takes one
element after another, but here each thread must find one element's
place without waiting for the others.

## Limits

The limit on loads allows 80 requests for each warp. That is plenty for
a binary search, and too few for a walk along an array. The limit on
stores rules out one thread that writes all of `merged`. You may add
`__device__` functions of your own.

## Hint 1

Give each thread one element of `a` or of `b`. Its place is the number
of elements that come before it. How many of those are in its own array?
How can you count those in the other?

## Hint 2

Equal values must not get the same place. Make a rule, such as that
those from `a` go first.

## Hint 3

`a[i]` goes to `i` plus the number of elements of `b` that are less than
it. `b[j]` goes to `j` plus the number of elements of `a` that are less
than it or equal. A binary search finds each number.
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

__global__ void merge(const int* a, const int* b, int* merged, int m,
                      int n) {
  // Your code here.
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

/*
# A matrix product

*After week 5.*

Multiply the matrix `a` by the matrix `b`, and store the product in `c`.
All three are row-major.

| Matrix | Rows | Columns |
|---|---|---|
| `a` | `m` | `k` |
| `b` | `k` | `n` |
| `c` | `m` | `n` |

$$c_{r,s} = \sum_{j=0}^{k-1} a_{r,j} \cdot b_{j,s}$$

Blocks are 16 by 16 threads. There is a thread for each element of `c`,
and some to spare, with `x` running over its columns. You need no shared
memory yet: that is the next puzzle.

## Limits

The limit on stores lets each thread store three times. So keep the
running sum in a variable, and not in `c`. A variable lives in a
register, which is far quicker to reach.

## Hint 1

A thread walks along one row of `a` and down one column of `b`. Both
have `k` elements.

## Hint 2

To index a matrix, multiply the row by that matrix's own number of
columns. That is `k` for `a`, and `n` for `b` and `c`.
*/

//> let m = simulated ? 20 : 500
//> let k = simulated ? 24 : 200
//> let n = simulated ? 35 : 700
//> cases m = 1
//> cases k = 1, 39
//> cases n = 15
//> let across = ceil_div(n, 16)
//> let down = ceil_div(m, 16)
//> buffer float a[m][k] = uniform(0, 1)
//> buffer float b[k][n] = uniform(0, 1)
//> buffer float c[m][n]
//> launch product<<<dim3(across, down), dim3(16, 16)>>>( \
//>     a, b, c, m, k, n)
//> expect c = dot(&a[row * k], &b[col], n, k)
//> require global_store_requests <= 24 * across * down

__global__ void product(const float* a, const float* b, float* c,
                        int m, int k, int n) {
  // Your code here.
}

// The check.
__device__ double dot(const float* p, const float* q, int gap, int count) {
  double total = 0;
  for (; count > 0; --count, ++p, q += gap) total += double(*p) * *q;
  return total;
}

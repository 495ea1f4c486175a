/*
# A sparse matrix times a vector

*After week 9.*

A sparse matrix is mostly zeros, so only its other entries are stored.
In the format **CSR**, they lie row after row in `value`, and `column`
gives the column of each. Row `r` has the entries from `start[r]` up to
but not including `start[r + 1]`.

```
5 0 2     start    0 2 2 3
0 0 0     column   0 2 1
0 3 0     value    5 2 3
```

Multiply the matrix by the vector `x`. So `y[r]` is the sum of
`value[k] * x[column[k]]` over the entries `k` of row `r`. An empty row
gives 0.

Rows here have up to about 100 entries. The launch has a whole warp for
each of the `rows` rows, four warps to a block, and a few warps to
spare.

## Limits

The reads of `x` are scattered whatever you do, and cost up to a sector
for each entry. The limit allows about two for each entry, so the reads
of `value` and `column` must be coalesced. With one thread for a row,
they are not. Use at most one atomic for a row. You need none.

## Hint 1

Divide the thread's index in the grid by 32 to get its row. The
remainder is its lane. Let the lanes take the row's entries in turn.

## Hint 2

Each lane then has a part of the sum.
`__shfl_down_sync(0xffffffff, sum, d)` gives a lane the `sum` of the
lane `d` above it. All 32 lanes must make the call, even those that had
no entry.

## Hint 3

Add the shuffled value to `sum` for `d` = 16, 8, 4, 2 and 1. Lane 0 then
has the total, and stores it.
*/

//> let rows = simulated ? 50 : 50000
//> cases rows = 1, 5
//> let columns = 2000
//> let room = 48 * (rows + 2)
//> buffer int cut[rows + 2] = i == 0 ? 0 : 48 * i + randint(0, 48)
//> buffer int start[rows + 1] = cut[i % 7 == 3 ? i + 1 : i]
//> buffer int column[room] = randint(0, columns)
//> buffer float value[room] = uniform(1, 2)
//> buffer float x[columns] = uniform(1, 2)
//> buffer float y[rows]
//> launch multiply<<<ceil_div(rows, 4), 128>>>( \
//>     start, column, value, x, y, rows)
//> expect y = entries(start[i], start[i + 1], column, value, x)
//> require global_load_sectors <= 2 * room
//> require atomics <= rows

__global__ void multiply(const int* start, const int* column,
                         const float* value, const float* x, float* y,
                         int rows) {
  // Your code here.
}

// The check.
__device__ double entries(int from, int to, const int* column,
                          const float* value, const float* x) {
  double total = 0;
  for (; from < to; ++from) total += double(value[from]) * x[column[from]];
  return total;
}

/*
# One thread, one square

*After week 1.*

`side` holds the side lengths of some squares. Write the kernel
`squares`, which stores the area of each in `area`.

```
side   3   1.5   10
area   9   2.25  100
```

The kernel is launched as one block, with exactly one thread for each
square. Every thread runs the same code, so you need no loop. Each
thread only has to find out which square is its own.

The `//>` lines make the inputs, launch your kernel and check it. Leave
them as they are. The `cases` line repeats the check with other numbers
of squares.

## Limits

A `require` line sets a limit that your kernel must keep. The simulator
checks it, and a GPU does not. The limit on stores asks that all threads
share the work: a warp that stores together makes one request, and a
thread that stores alone makes one for each element.

## Hint 1

Write what one thread does to one square. What tells the threads of a
block apart?

## Hint 2

`threadIdx.x` is 0 in the first thread, 1 in the second, and so on. Use
it as the index into both arrays.
*/

//> let n = 100
//> cases n = 1, 33, 1024
//> buffer float side[n] = uniform(1, 10)
//> buffer float area[n]
//> launch squares<<<1, n>>>(side, area)
//> expect area = side[i] * side[i]
//> require global_store_requests <= 4 * ceil_div(n, 32)

__global__ void squares(const float* side, float* area) {
  // Your code here.
}

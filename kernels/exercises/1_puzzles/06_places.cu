/*
# Share a row

*After week 5.*

Each row of `score` holds the scores of the `width` players in one game.
Store each player's place in `place`: 1 plus the number of higher scores
in the same row.

```
score   40  75  40  90  10
place    3   2   3   1   5
```

Block `b` takes row `b`. It has `BLOCK` threads, and `width` is at most
`BLOCK`.

Every thread needs the whole row. Have the block copy the row into
**shared memory** once, and let the threads compare there. All threads
of a block must reach every barrier, even the spare ones.

## Limits

A request is one load or store by a warp. The limit on loads lets each
thread read global memory three times, which is far too little to read
the whole row there. The limit on stores asks that all threads share the
work: a warp that stores together makes one request, and a thread that
stores alone makes one for each element.

## Hint 1

Declare `__shared__ int line[BLOCK];`. The block has one such array, and
each thread fills one element.

## Hint 2

No thread may start counting until all have stored their score. Put
`__syncthreads()` between the two steps, where the spare threads reach
it too.

## Hint 3

If `t < width`, copy the score to `line[t]`. After the barrier, loop `k`
from 0 to `width`, and count how often `line[k] > line[t]`.
*/

//> let rows = simulated ? 6 : 1 << 14
//> let width = 100
//> cases width = 1, 33, 128
//> buffer int score[rows][width] = randint(-100, 100)
//> buffer int place[rows][width]
//> launch places<<<rows, BLOCK>>>(score, place, width)
//> expect place = 1 + higher(score + row * width, width, score[i])
//> require global_load_requests <= 12 * rows
//> require global_store_requests <= 12 * rows

constexpr int BLOCK = 128;

__global__ void places(const int* score, int* place, int width) {
  // Your code here.
}

// The check.
__device__ int higher(const int* values, int count, int than) {
  int found = 0;
  while (count-- > 0) found += values[count] > than;
  return found;
}

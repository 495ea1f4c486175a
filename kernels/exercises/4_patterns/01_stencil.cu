/*
# A stencil that walks

*After week 6.*

`in` is a box of `depth` planes, each with `height` rows of `width`
cells. For every cell, store in `out` the sum of its six neighbours,
less 6 times its own value. The neighbours are left and right, up and
down, and in the planes before and behind. A neighbour outside the box
counts as 0.

The cell in plane `z`, row `y` and column `x` is element
`(z * height + y) * width + x`.

Blocks are 32 by 4 threads, and the grid covers only one plane, with
some threads to spare. Each thread must walk through all the planes at
its own `x` and `y`. Giving a thread several outputs like this is called
**coarsening**. It pays when they need some of the same inputs.

## Limits

Loading all seven values for every cell is too much. The limit allows
six load requests for each cell of a warp's walk, and five are enough.
You need no shared memory. The limit on stores asks that all threads
share the work: a warp that stores together makes one request, and a
thread that stores alone makes one for each element.

## Hint 1

Write down the seven values that a thread needs in plane `z`, and the
seven for plane `z + 1`. Which are in both lists?

## Hint 2

Keep three variables: the values before, at and behind the present cell.
In each step, load only the one behind, and the four neighbours in the
plane. Then shift the three along.
*/

//> let width = simulated ? 64 : 256
//> let height = simulated ? 10 : 250
//> let depth = simulated ? 12 : 100
//> cases width = 33
//> cases height = 1
//> cases depth = 1
//> let across = ceil_div(width, 32)
//> buffer int in[depth][height][width] = randint(1, 1000)
//> buffer int out[depth][height][width]
//> launch stencil<<<dim3(across, ceil_div(height, 4)), dim3(32, 4)>>>( \
//>     in, out, width, height, depth)
//> expect out = around(in + i, col, width, 1) \
//>     + around(in + i, row, height, width) \
//>     + around(in + i, index(0), depth, width * height) - 6 * in[i]
//> require global_load_requests <= 6 * depth * height * across
//> require global_store_requests <= 3 * depth * height * across

__global__ void stencil(const int* in, int* out, int width, int height,
                        int depth) {
  // Your code here.
}

// The check: the two neighbours along one axis.
__device__ int around(const int* cell, int at, int length, int step) {
  return (at > 0 ? cell[-step] : 0) + (at < length - 1 ? cell[step] : 0);
}

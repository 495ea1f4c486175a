/*
# Finding a bug
<!-- open: variant plain, pane Variables -->

A kernel has thousands of threads, so `printf` soon buries you. Work
backwards instead: find one wrong element, then the thread that wrote
it, and then the first value in that thread that surprises you.

![Each question narrows the search.](figures/debugging.svg)

The **debugger** follows one warp through the simulator. The editor
marks the line that runs next, and the Variables pane shows each
variable for all 32 lanes. F10 steps forwards, and F9 steps back.

A **breakpoint** is a line at which to stop. Give it a condition, and F4
searches every block for a thread in which that holds.

This kernel halves an image. Each thread averages a square of four
pixels into one.

The variant `checked` also states what it assumes, with `assert`. If
that is ever false, the kernel stops and names the line. This works on a
GPU too, where reading just past an array often goes unnoticed. The
check costs about a quarter more time here. `#define NDEBUG` above the
`#include` switches all of them off again.

## Try this

- [ ] Put the caret on `small[row * n + col] = sum / 4;` and press
  Ctrl+F10. Which lanes have the same `row`? Why?
  <!-- done: at "sum / 4" and viewing Variables -->
- [ ] Ctrl+click the number of the line `sum += pixel;`, give it the
  condition `row == 3 && col == 0`, and press F4. Then step with F10,
  and watch `sum` grow.
  <!-- done: at "sum += pixel" -->
- [ ] Plant a bug: change `2 * col + dx` to `2 * col + dy` and run. In
  the Result pane, scroll down and click the first wrong element. Step
  back with F9. Which of its four pixels were read? Undo that.
  <!-- done: plain is wrong and at "sum / 4" -->
- [ ] Change `row < n && col < n` to `row < n` and run. The simulator
  stops at the first mistake. What does each variant tell you?
  <!-- done: checked has assert -->

## Hint

A block is 16 threads wide, so a warp holds two of its rows. The image
is not a whole number of blocks wide. What is `col` in the last block of
a row?
*/

//> let n = simulated ? 20 : 8000
//> let grid = dim3(ceil_div(n, 16), ceil_div(n, 16))
//> buffer float full[2 * n][2 * n] = randint(0, 100)
//> buffer float small[n][n]
//> variant plain
//> launch shrink<false><<<grid, dim3(16, 16)>>>(full, small, n)
//> variant checked
//> launch shrink<true><<<grid, dim3(16, 16)>>>(full, small, n)
//> expect small = mean(full + 4 * n * row + 2 * col, 2 * n)
//> work bytes = 20.0 * n * n

#include <cassert>

template <bool CHECKED>
__global__ void shrink(const float* full, float* small, int n) {
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < n && col < n) {
    float sum = 0;
    for (int dy = 0; dy < 2; ++dy) {
      for (int dx = 0; dx < 2; ++dx) {
        int y = 2 * row + dy;
        int x = 2 * col + dx;
        if (CHECKED) assert(y < 2 * n && x < 2 * n);
        float pixel = full[y * 2 * n + x];
        sum += pixel;
      }
    }
    small[row * n + col] = sum / 4;
  }
}

// The check.
__device__ float mean(const float* p, int width) {
  return (p[0] + p[1] + p[width] + p[width + 1]) / 4;
}

/*
# Reading the counters
<!-- open: variant draft, pane Causes -->

A time tells you that a kernel is slow, but not why. For that a GPU has
**counters**, which count events such as requests and sectors while the
kernel runs. With no GPU, the simulator counts many of the same events.

A count means little by itself. Divide it by another, and compare the
ratio with the best that it could be:

| Ratio | Best | If not |
|---|---|---|
| Sectors a request | 4 for floats | Not coalesced |
| Lanes an instruction | 32 | Divergence |
| Doubles in float code | 0 | A constant lacks its `f` |

The Causes pane does this for you, and names the line that costs most.
From the simulator's counts it can only say "probably", and a real card
may rank the causes differently.

The Traffic pane shows where the bytes go. They pass from the main
memory, **DRAM**, through two **caches**, which keep recent data near:
**L2** for the whole GPU, and **L1** in each SM.

![Mend one cause at a time. The largest often hides the next.](figures/tuning.svg)

`draft` is correct, but has two flaws. `mended` has neither, and is
several times as fast. Find them with the panes before you read it.

## Try this

- [ ] Read what Causes says of `draft`. Then open the Counts pane and
  find its evidence. How many sectors does one load request take?
  <!-- done: viewing Counts and chose draft -->
- [ ] In `draft`, change `across * n + down` to `down * n + across`.
  Run, and open Causes again. What does it blame now?
  <!-- done: draft is correct and draft.excess_sectors == 0 -->
- [ ] In C++, `0.9` is a double, so each step converts `v` to a double
  and back. Change `v * 0.9 + 0.1` to `v * 0.9f + 0.1f` and run. Is any
  cause left?
  <!-- done: draft is correct and draft.double_instructions == 0 -->

## Hint 1

`across` comes from `threadIdx.x`, so it differs from lane to lane. How
far apart are two lanes' elements if it is multiplied by `n`?

## Hint 2

The simulator finds nothing more to mend. A GPU's counters see more, and
may now name **latency**: the time that warps spend waiting for their
loads. That is what `four_each` dealt with in the lesson on coalescing.
*/

//> let n = simulated ? 128 : 8192
//> let grid = dim3(n / 128, n)
//> buffer float x[n][n] = uniform(0, 1)
//> buffer float y[n][n]
//> variant draft
//> launch draft<<<grid, 128>>>(x, y, n)
//> variant mended
//> launch mended<<<grid, 128>>>(x, y, n)
//> expect y = 1 - (1 - x[i]) * powf(0.9f, STEPS)
//> work bytes = 8.0 * n * n, flops = 2.0 * STEPS * n * n

constexpr int STEPS = 8;

// Fades a picture towards white, by a tenth in each step.
__global__ void draft(const float* x, float* y, int n) {
  int across = blockIdx.x * blockDim.x + threadIdx.x;
  int down = blockIdx.y;
  int i = across * n + down;
  float v = x[i];
  for (int k = 0; k < STEPS; ++k) v = v * 0.9 + 0.1;
  y[i] = v;
}

__global__ void mended(const float* x, float* y, int n) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y;
  float shade = x[row * n + col];
  for (int k = 0; k < STEPS; ++k) shade = shade * 0.9f + 0.1f;
  y[row * n + col] = shade;
}

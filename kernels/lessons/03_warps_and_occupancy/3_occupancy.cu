/*
# Occupancy and spills
<!-- open: variant starved, pane Buffers -->

An instruction's result takes time to arrive. An SM hides that wait by
running another warp meanwhile, so it needs enough warps to choose from.

![With more warps, one is always ready while the others wait.](figures/occupancy.svg)

$$\text{occupancy} = \frac{\text{warps on an SM}}{\text{the most it can hold}}$$

The warps on an SM divide two things among them. One is its
**registers**, which hold each thread's variables. The other is its
**shared memory**, a small store that week 5 puts to use. A kernel that
takes much of either leaves room for few warps.

Each thread here keeps 48 values, in a chain where every step waits for
the last.

- `starved` asks for 64 KiB of shared memory for each small block, with
  the third number of its launch. Too few warps fit to fill the waits.
- `spilled` is held to 32 registers a thread, for the highest occupancy.
  The values that do not fit **spill** to **local memory**, which is far
  slower than a register.
- `balanced` takes the registers that it needs. It has fewer warps than
  `spilled`, and is faster than both of the others.

You need enough occupancy to hide the waits, and no more.

## Try this

- [ ] Open the Occupancy pane, and put the caret on each `launch` line
  in turn. What limits `starved`?
  <!-- done: viewing Occupancy -->
- [ ] Change `shared_kib = 64` to `shared_kib = 8` and run. How many
  blocks of `starved` fit on an SM now?
  <!-- done: changed shared_kib and ran -->
- [ ] Result lists each kernel's registers and spills. Change
  `chain<32>` to `chain<64>` and run. The spills are gone, but what did
  that cost?
  <!-- done: code has "chain<64>" and ran -->

## Hint

An SM of an H100 has 65,536 registers, and holds at most 2,048 threads.
How many registers can each thread have before fewer threads fit?
*/

//> let n = simulated ? 256 : 1 << 20
//> let rounds = simulated ? 4 : 100
//> let shared_kib = 64  // 0 to 64
//> buffer float x[n] = uniform(0, 1)
//> buffer float y[n]
//> variant starved
//> launch chain<128><<<n / 64, 64, shared_kib * 1024>>>( \
//>     x, y, rounds)
//> variant spilled
//> launch chain<32><<<n / 64, 64>>>(x, y, rounds)
//> variant balanced
//> launch chain<128><<<n / 64, 64>>>(x, y, rounds)
//> expect y = stir(x[i], rounds)
//> work flops = 2.0 * VALUES * rounds * n

constexpr int VALUES = 48;

__device__ float stir(float last, int rounds) {
  float kept[VALUES];  // in registers, as its loops are unrolled
#pragma unroll
  for (int k = 0; k < VALUES; ++k) kept[k] = last + k;
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < VALUES; ++k) last = kept[k] += 0.01f * last;
  }
  return last;
}

// __maxnreg__ limits the registers of each thread.
template <int REGISTERS>
__global__ void __maxnreg__(REGISTERS)
    chain(const float* x, float* y, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float start = x[i];
  y[i] = stir(start, rounds);
}

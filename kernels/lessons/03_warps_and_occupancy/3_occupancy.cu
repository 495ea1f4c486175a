/*
# Occupancy and spills

While one warp waits for a result, an SM runs another. **Occupancy** is the
number of warps on an SM, as a share of the most that it can hold. They divide
its registers and shared memory among them, so a greedy kernel leaves room for
few.

Each thread here keeps 48 values in use, in a chain where every step waits for
the last.

- `starved` asks for 64 KiB of shared memory for each small block. Too few
  warps fit to fill the waits.
- `spilled` is held to 32 registers, for the highest occupancy. The values that
  do not fit **spill** to local memory, which is far slower than a register.
- `balanced` takes the registers that it needs. It has fewer warps than
  `spilled`, and is faster than both.

You need enough occupancy to hide the waits, and no more. The simulator shows
neither effect, but the compiler reports registers and spills without a GPU.

## Try this

- Compare the registers and spilled bytes of `chain<32>` and `chain<128>`.
- Raise the limit of 32 until nothing spills.
- On a GPU, drag `shared_kib` down. When does `starved` catch up?
*/

//> let n = simulated ? 256 : 1 << 20
//> let rounds = simulated ? 4 : 100
//> let shared_kib = 64  // 0 to 64
//> buffer float x[n] = uniform(0, 1)
//> buffer float y[n]
//> variant starved
//> launch chain<128><<<n / 64, 64, shared_kib * 1024>>>(x, y, rounds)
//> variant spilled
//> launch chain<32><<<n / 64, 64>>>(x, y, rounds)
//> variant balanced
//> launch chain<128><<<n / 64, 64>>>(x, y, rounds)
//> expect y = stir(x[i], rounds)
//> work flops = 2.0 * VALUES * rounds * n

constexpr int VALUES = 48;

__device__ float stir(float last, int rounds) {
  float kept[VALUES];  // in registers, as the loops over it are unrolled
#pragma unroll
  for (int k = 0; k < VALUES; ++k) kept[k] = last + k;
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < VALUES; ++k) last = kept[k] += 0.01f * last;
  }
  return last;
}

template <int REGISTERS>
__global__ void __maxnreg__(REGISTERS)
    chain(const float* x, float* y, int rounds) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float start = x[i];
  y[i] = stir(start, rounds);
}

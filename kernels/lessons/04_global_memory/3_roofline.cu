/*
# The roofline
<!-- open: variant low, pane Counts -->

How fast could a kernel be? A GPU has two **ceilings**: its memory moves
at most $B$ bytes a second, and its SMs do at most $P$ FLOPs a second.
Which one you meet depends on the kernel's **arithmetic intensity**:

$$I = \frac{\text{FLOPs}}{\text{bytes moved}}$$

Memory can feed $B \cdot I$ FLOPs a second, so the best possible speed
is

$$\min(P, \, B \cdot I)$$

![The roofline, with the four variants. Both axes are logarithmic.](figures/roofline.svg)

On the slope a kernel is **bound by memory**, and only moving fewer
bytes helps. On the flat part it is **bound by arithmetic**. An H100 has
about 3 TB/s and 60 TFLOP/s, so its corner is near $I = 20$.

Every variant applies 1,024 multiply-adds, of two FLOPs each, to every
element. They differ in how many they do in one launch. Each launch
loads and stores the element again, which moves 8 bytes.

| Variant | Steps a launch | $I$ |
|---|--:|--:|
| `low` | 4 | 1 |
| `middle` | 16 | 4 |
| `high` | 256 | 64 |
| `highest` | 1,024 | 256 |

`middle` moves a quarter of the bytes of `low`, and is three or four
times as fast. `highest` moves a quarter of the bytes of `high`, and
gains little. Joining launches to save bytes is called **fusion**. It
pays until you reach the corner.

## Try this

- [ ] Note the load sectors of `low` in the Counts pane. Then choose
  `middle` in Result. Do the sectors explain the times?
  <!-- done: chose middle and viewing Counts -->
- [ ] Change `few = 4` to `few = 64` and run. Work out $I$ for `low`
  from its sectors. On which side of the corner is it now?
  <!-- done: low.global_load_sectors < middle.global_load_sectors -->
- [ ] Vector add does one FLOP for 12 bytes. What is the most that it
  can reach on an H100, as a share of 60 TFLOP/s?

## Hint 1

The simulator has 256 elements, so the job is $256 \cdot 2048$ FLOPs.
Add the load and store sectors, and multiply by 32 for the bytes.

## Hint 2

For vector add, $B \cdot I$ is 3 TB/s divided by 12 bytes. That is 0.25
TFLOP/s, or under half of one per cent.
*/

//> let n = simulated ? 256 : 1 << 26
//> let few = 4
//> buffer float x[n] = uniform(-1, 1)
//> variant low
//> repeat 1024 / few  // the lines up to "end" run this many times
//>   launch advance<few><<<n / 256, 256>>>(x)
//> end
//> variant middle
//> repeat 64
//>   launch advance<16><<<n / 256, 256>>>(x)
//> end
//> variant high
//> repeat 4
//>   launch advance<256><<<n / 256, 256>>>(x)
//> end
//> variant highest
//> launch advance<1024><<<n / 256, 256>>>(x)
//> expect x = after(x[i], 1024)
//> work flops = 2.0 * 1024 * n

__device__ float after(float value, int steps) {
#pragma unroll 64  // so that counting the turns costs little
  for (int k = 0; k < steps; ++k) value = value * 0.999f + 0.001f;
  return value;
}

template <int STEPS>
__global__ void advance(float* x) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float value = x[i];
  value = after(value, STEPS);
  x[i] = value;
}

/*
# Struct layout
<!-- open: variant array_of_structs, pane Warps -->

An **array of structs** is the natural way to store particles, and it
hides a strided access. The code says `particles[i]`, which looks
coalesced. But a `Particle` takes 32 bytes, exactly one sector. When a
warp reads the masses of 32 particles it fetches 32 sectors, and throws
away the positions, velocities and charges that came with them.

![The masses, marked m, are far apart in one layout and together in the other.](figures/layout.svg)

A **struct of arrays** keeps each member in an array of its own. Now the
32 masses lie side by side in 4 sectors, and the members that the kernel
does not need stay where they are. The arithmetic is the same, but the
kernel is more than twice as fast.

It is not eight times as fast, because both kernels also store their
results, and those stores are coalesced already. For each particle the
first moves $32 + 4$ bytes, and the second $4 + 4$.

Lay data out by what a warp reads together, rather than by what belongs
to one object.

## Try this

- [ ] Put the caret on `float m = particles[i].mass;` and press
  Ctrl+F10. Compare the bytes that are used with the bytes that are
  fetched.
  <!-- done: at "particles[i].mass" -->
- [ ] Choose `struct_of_arrays` in Result, and step to
  `float m = mass[i];` in the same way. What is wasted here?
  <!-- done: chose struct_of_arrays and at "float m = mass[i]" -->
- [ ] Cut the members of `Particle` down to `float x, mass;`. Predict
  the sectors of one request. Then run, and choose `array_of_structs` to
  check.
  <!-- done: array_of_structs.global_load_sectors <= 1024 -->

## Hint

A particle now takes 8 bytes. How many bytes do 32 of them span, and how
many sectors is that?
*/

//> let n = simulated ? 1 << 12 : 1 << 24
//> let blocks = ceil_div(n, 256)
//> buffer float mass[n] = uniform(1, 2)
//> buffer Particle particles[n] = with_mass(mass[i])
//> buffer float weight[n]
//> variant array_of_structs
//> launch from_structs<<<blocks, 256>>>(particles, weight, n)
//> variant struct_of_arrays
//> launch from_arrays<<<blocks, 256>>>(mass, weight, n)
//> expect weight = 9.81f * mass[i]
//> work bytes = 8.0 * n, flops = n

struct Particle {
  float x, y, z, vx, vy, vz, mass, charge;
};

__global__ void from_structs(const Particle* particles, float* weight,
                             int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    float m = particles[i].mass;
    weight[i] = 9.81f * m;
  }
}

__global__ void from_arrays(const float* mass, float* weight, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    float m = mass[i];
    weight[i] = 9.81f * m;
  }
}

// Makes the test data.
__device__ Particle with_mass(float mass) {
  Particle particle = {};
  particle.mass = mass;
  return particle;
}

/*
# Struct layout

An **array of structs** is the natural way to store particles, and it hides a
strided access. A `Particle` takes 32 bytes, exactly one sector. When a warp
reads the mass of 32 particles, it fetches 32 sectors, and throws away the
positions, velocities and charges that came with them.

A **struct of arrays** keeps each member in an array of its own. Now the 32
masses lie side by side in 4 sectors, and members that the kernel does not need
stay where they are. The arithmetic is the same, but the kernel is more than
twice as fast.

Lay data out by what a warp reads together, rather than by what belongs to one
object.

## Try this

- Step to the load in each variant. Compare the bytes used with the bytes
  fetched.
- Cut `Particle` down to `x` and `mass`. Predict the sectors per request.
- Suppose a kernel needs all eight members. Is anything still wasted?
*/

//> let n = simulated ? 1 << 12 : 1 << 24
//> buffer float mass[n] = uniform(1, 2)
//> buffer Particle particles[n] = with_mass(mass[i])
//> buffer float weight[n]
//> variant array_of_structs
//> launch from_structs<<<ceil_div(n, 256), 256>>>(particles, weight, n)
//> variant struct_of_arrays
//> launch from_arrays<<<ceil_div(n, 256), 256>>>(mass, weight, n)
//> expect weight = 9.81f * mass[i]
//> work bytes = 8.0 * n, flops = n

struct Particle {
  float x, y, z, vx, vy, vz, mass, charge;
};

__global__ void from_structs(const Particle* particles, float* weight, int n) {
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

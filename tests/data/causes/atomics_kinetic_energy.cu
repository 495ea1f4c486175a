// First cause: atomics
// Every particle adds to the same global float.
//> let n = simulated ? 2048 : 1 << 19
//> buffer float v[n] = normal(0, 1)
//> buffer float force[n] = normal(0, 1)
//> buffer float mass[n] = uniform(1, 2)
//> buffer float energy[1] = 0
//> scratch v, energy
//> launch kick<<<n / 256, 256>>>(v, force, mass, 0.01f)
//> launch total_energy<<<n / 256, 256>>>(v, mass, energy)
__global__ void kick(float* v, const float* force, const float* mass, float dt) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  v[i] += dt * force[i] / mass[i];
}

__global__ void total_energy(const float* v, const float* mass, float* energy) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float e = 0.5f * mass[i] * v[i] * v[i];
  atomicAdd(energy, e); // guilty
}

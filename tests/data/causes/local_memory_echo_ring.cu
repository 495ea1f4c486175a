// First cause: local_memory
// The delay line is a ring indexed at run time, so it is kept in local memory.
//> let voices = simulated ? 256 : 270336
//> buffer float seed[voices] = uniform(-1, 1)
//> buffer float energy[voices]
//> scratch energy
//> launch pluck<64><<<voices / 256, 256>>>(seed, energy, 57, simulated ? 512 : 1024)
template <int MAX_DELAY>
__global__ void pluck(const float* seed, float* energy, int delay, int samples) {
  int v = blockIdx.x * blockDim.x + threadIdx.x;
  float ring[MAX_DELAY]; // guilty
  float s = seed[v];
  for (int k = 0; k < delay; ++k) ring[k] = s * (k - 20);
  float previous = 0.0f;
  float sum = 0.0f;
  int at = 0;
  for (int t = 0; t < samples; ++t) {
    float now = ring[at]; // guilty
    ring[at] = 0.498f * (now + previous); // guilty
    previous = now;
    sum += now * now;
    at = at + 1 == delay ? 0 : at + 1;
  }
  energy[v] = sum;
}

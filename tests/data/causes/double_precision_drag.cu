// First cause: double_precision
// Two parameters declared double turn each velocity update into double arithmetic, with conversions both ways.
//> let n = simulated ? 512 : 1 << 21
//> buffer float height[n] = uniform(100, 200)
//> buffer float speed[n] = uniform(0, 5)
//> scratch height, speed
//> launch fall<<<n / 256, 256>>>(height, speed, 200, 0.01f, 0.999, 0.0981)
__global__ void fall(float* height, float* speed, int steps, float dt, double drag, double pull) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float h = height[i];
  float v = speed[i];
  for (int s = 0; s < steps; ++s) {
    v = drag * v - pull; // guilty
    h += v * dt;
  }
  height[i] = h;
  speed[i] = v;
}

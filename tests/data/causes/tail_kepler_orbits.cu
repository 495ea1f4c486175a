// First cause: tail, at the launch
// The card holds 264 of these blocks at once, so the last two run a second wave by themselves.
//> let blocks = simulated ? 1 : 266
//> buffer float anomaly[blocks * 1024] = uniform(0, 3)
//> scratch anomaly
//> launch advance<<<blocks, 1024>>>(anomaly, simulated ? 128 : 4096, 0.3f, 0.001f)
__global__ void advance(float* anomaly, int steps, float eccentricity, float dt) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float mean = anomaly[i];
  float e = mean;
  for (int s = 0; s < steps; ++s) {
    mean += dt;
    e = mean + eccentricity * __sinf(e);
  }
  anomaly[i] = e;
}

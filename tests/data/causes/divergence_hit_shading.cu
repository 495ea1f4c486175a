// First cause: divergence
// One ray in eight hits, scattered over all warps, and only those lanes run the long lighting loop.
//> let n = simulated ? 512 : 1 << 21
//> buffer float depth[n] = randint(0, 8) == 0 ? 1.0f + i % 7 : -1.0f
//> buffer float colour[n]
//> fill lights = make_float4(uniform(0, 100), i, 9, 1)
//> scratch colour
//> launch shade<<<n / 256, 256>>>(depth, colour, 128)
__constant__ float4 lights[128];

__global__ void shade(const float* depth, float* colour, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float z = depth[i];
  float x = i % 2048;
  float y = i / 2048;
  float c = 0.0f;
  if (z > 0.0f) { // guilty
    for (int k = 0; k < count; ++k) {
      float dx = lights[k].x - x;
      float dy = lights[k].y - y;
      float dz = lights[k].z - z;
      c += lights[k].w * rsqrtf(dx * dx + dy * dy + dz * dz);
    }
  }
  colour[i] = c;
}

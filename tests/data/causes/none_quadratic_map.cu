// First cause: none
// Four independent chains of float multiply-adds keep the FP32 units full.
//> let n = simulated ? 256 : 132 * 8 * 256 * 8
//> buffer float4 c[n] = make_float4(uniform(-1.5f, 0), -0.3f, -0.9f, -1.2f)
//> buffer float out[n]
//> scratch out
//> launch iterate<<<n / 256, 256>>>(c, out, simulated ? 256 : 1024)
__global__ void iterate(const float4* c, float* out, int steps) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 k = c[i];
  float4 z = k;
#pragma unroll 32
  for (int s = 0; s < steps; ++s) {
    z.x = fmaf(z.x, z.x, k.x);
    z.y = fmaf(z.y, z.y, k.y);
    z.z = fmaf(z.z, z.z, k.z);
    z.w = fmaf(z.w, z.w, k.w);
  }
  out[i] = z.x + z.y + z.z + z.w;
}

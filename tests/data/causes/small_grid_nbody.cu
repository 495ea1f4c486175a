// First cause: small_grid, at the launch
// One thread for each of 6,144 bodies makes only twelve blocks for 132 SMs.
//> let n = simulated ? 512 : 6144
//> buffer float4 body[n] = make_float4(uniform(-1, 1), i % 17, i % 29, 1)
//> buffer float4 accel[n]
//> scratch accel
//> launch gravity<<<n / 512, 512>>>(body, accel, n)
__global__ void gravity(const float4* body, float4* accel, int n) {
  __shared__ float4 tile[512];
  int i = blockIdx.x * 512 + threadIdx.x;
  float4 me = body[i];
  float4 a = make_float4(0, 0, 0, 0);
  for (int base = 0; base < n; base += 512) {
    tile[threadIdx.x] = body[base + threadIdx.x];
    __syncthreads();
#pragma unroll 8
    for (int j = 0; j < 512; ++j) {
      float4 o = tile[j];
      float dx = o.x - me.x;
      float dy = o.y - me.y;
      float dz = o.z - me.z;
      float r = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
      float f = o.w * r * r * r;
      a.x += f * dx;
      a.y += f * dy;
      a.z += f * dz;
    }
    __syncthreads();
  }
  accel[i] = a;
}

// First cause: tail, at the launch
// The atom table lets one block fit on an SM, and a 12 by 12 grid is one full wave and then twelve blocks.
//> let side = simulated ? 1 : 12
//> let atoms = simulated ? 64 : 8000
//> buffer float4 atom[atoms] = make_float4(uniform(0, 384), (i * 37) % 384, 1 + i % 9, i % 2 ? 1 : -1)
//> buffer float map[side * 32][side * 32]
//> scratch map
//> launch potential<<<dim3(side, side), dim3(32, 32), atoms * 16>>>(atom, map, atoms)
__global__ void potential(const float4* atom, float* map, int atoms) {
  extern __shared__ float4 table[];
  for (int k = threadIdx.y * 32 + threadIdx.x; k < atoms; k += 1024) table[k] = atom[k];
  __syncthreads();
  int x = blockIdx.x * 32 + threadIdx.x;
  int y = blockIdx.y * 32 + threadIdx.y;
  float sum = 0.0f;
#pragma unroll 8
  for (int k = 0; k < atoms; ++k) {
    float4 a = table[k];
    float dx = a.x - x;
    float dy = a.y - y;
    sum += a.w * rsqrtf(dx * dx + dy * dy + a.z * a.z);
  }
  map[y * gridDim.x * 32 + x] = sum;
}

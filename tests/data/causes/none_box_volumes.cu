// First cause: none
// All six fields of each box are read, so every fetched sector is used and DRAM is the limit.
//> let n = simulated ? 2048 : 1 << 24
//> buffer Box boxes[n] = Box{0, 0, 0, (float)(1 + i % 9), 2, 3}
//> buffer float volume[n]
//> scratch volume
//> launch volumes<<<n / 256, 256>>>(boxes, volume)
struct Box {
  float x0, y0, z0, x1, y1, z1;
};

__global__ void volumes(const Box* __restrict__ boxes, float* __restrict__ volume) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Box b = boxes[i];
  volume[i] = (b.x1 - b.x0) * (b.y1 - b.y0) * (b.z1 - b.z0);
}

// First cause: none
// Coalesced 16-byte stores write at the speed of DRAM.
//> let n = simulated ? 2048 : 1 << 25
//> buffer uint4 frame[n]
//> scratch frame
//> launch clear<<<n / 256, 256>>>(frame, 0xff203040u)
__global__ void clear(uint4* frame, unsigned colour) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  frame[i] = make_uint4(colour, i, colour, i + 1);
}

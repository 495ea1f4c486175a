// First cause: tail, at the launch
// The table lets one block fit on an SM, so 140 equal blocks take two waves, the second nearly empty.
//> let blocks = simulated ? 1 : 140
//> buffer unsigned schedule[32768] = randint(0, 2000000000)
//> buffer unsigned text[blocks * 1024] = i
//> scratch text
//> launch encipher<<<blocks, 1024, 128 * 1024>>>(schedule, text, simulated ? 256 : 32768)
__global__ void encipher(const unsigned* schedule, unsigned* text, int rounds) {
  extern __shared__ unsigned keys[];
  for (int k = threadIdx.x; k < rounds; k += blockDim.x) keys[k] = schedule[k];
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned v = text[i];
#pragma unroll 8
  for (int r = 0; r < rounds; ++r) {
    v = (v ^ keys[r]) * 0x9e3779b1u;
    v = (v << 13) | (v >> 19);
  }
  text[i] = v;
}

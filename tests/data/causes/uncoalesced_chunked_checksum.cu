// First cause: uncoalesced
// Each thread takes a contiguous chunk, as on a CPU, so lanes read 512 bytes apart.
//> let threads = simulated ? 256 : 1 << 19
//> let chunk = 128
//> buffer unsigned words[threads * chunk] = randint(0, 1000000)
//> buffer unsigned sums[threads]
//> scratch sums
//> launch checksum<<<threads / 256, 256>>>(words, sums, chunk)
__device__ unsigned xor_range(const unsigned* words, int begin, int end) {
  unsigned acc = 0;
  for (int i = begin; i < end; ++i)
    acc ^= words[i]; // guilty
  return acc;
}

__global__ void checksum(const unsigned* words, unsigned* sums, int chunk) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  sums[t] = xor_range(words, t * chunk, (t + 1) * chunk);
}

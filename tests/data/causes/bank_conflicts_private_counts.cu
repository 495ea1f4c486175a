// First cause: bank_conflicts
// Each thread's 32 counters are adjacent, and neighbouring pixels have the same class, so a warp's updates fall in one bank.
//> let blocks = simulated ? 2 : 1584
//> let n = blocks * 256 * 64
//> buffer unsigned char label[n] = (i / 4096 * 7) % 32
//> buffer int partial[blocks][32]
//> scratch partial
//> launch count_classes<<<blocks, 256>>>(label, partial, n)
__global__ void count_classes(const unsigned char* __restrict__ label, int* partial, int n) {
  __shared__ int counts[256 * 32];
  int t = threadIdx.x;
  for (int k = t; k < 256 * 32; k += 256) counts[k] = 0;
  __syncthreads();
  const unsigned char* chunk = label + blockIdx.x * 256 * 64;
#pragma unroll 8
  for (int k = 0; k < 64; ++k) {
    int c = chunk[k * 256 + t];
    counts[t * 32 + c] += 1; // guilty
  }
  __syncthreads();
  if (t < 32) {
    int total = 0;
    for (int k = 0; k < 256; ++k) total += counts[k * 32 + t];
    partial[blockIdx.x * 32 + t] = total;
  }
}

// First cause: occupancy, at the launch
// Asking for 100 KiB of shared memory, where 32 bytes are used, leaves two blocks on an SM.
//> let rows = simulated ? 8 : 1 << 17
//> buffer float logits[rows][256] = normal(0, 1)
//> buffer float probs[rows][256]
//> scratch probs
//> launch softmax<<<rows, 256, 100 * 1024>>>(logits, probs)
__global__ void softmax(const float* logits, float* probs) {
  extern __shared__ float part[];
  int i = blockIdx.x * 256 + threadIdx.x;
  float e = __expf(logits[i]);
  float sum = e;
  for (int d = 16; d > 0; d /= 2) sum += __shfl_xor_sync(0xffffffff, sum, d);
  if (threadIdx.x % 32 == 0) part[threadIdx.x / 32] = sum;
  __syncthreads();
  sum = 0.0f;
  for (int k = 0; k < 8; ++k) sum += part[k];
  probs[i] = __fdividef(e, sum);
}

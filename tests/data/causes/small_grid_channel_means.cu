// First cause: small_grid, at the launch
// One block for each of eight channels leaves 124 SMs idle.
//> let len = simulated ? 8192 : 1 << 21
//> buffer float x[8][len] = uniform(0, 1)
//> buffer float mean[8] = 0
//> scratch mean
//> launch channel_means<<<8, 1024>>>(x, mean, len)
__global__ void channel_means(const float* x, float* mean, int len) {
  const float* channel = x + (size_t)blockIdx.x * len;
  float sum = 0.0f;
  for (int i = threadIdx.x; i < len; i += 1024)
    sum += channel[i];
  for (int d = 16; d > 0; d /= 2)
    sum += __shfl_down_sync(0xffffffff, sum, d);
  if (threadIdx.x % 32 == 0) atomicAdd(&mean[blockIdx.x], sum / len);
}

/*
# Most of it is missing

The blocks before this one hold `blockIdx.x * blockDim.x` threads, so
adding `threadIdx.x` numbers every thread of the grid once. The grid is
rounded up to whole blocks, and `i < n` stops the spare threads in the
last one.
*/

//> let n = simulated ? 1000 : 1000000
//> cases n = 1, 127, 129
//> buffer float celsius[n] = uniform(-10, 40)
//> buffer float fahrenheit[n]
//> launch convert<<<ceil_div(n, 128), 128>>>(celsius, fahrenheit, n)
//> expect fahrenheit = 1.8f * celsius[i] + 32
//> require global_store_requests <= 4 * ceil_div(n, 32)

__global__ void convert(const float* celsius, float* fahrenheit, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) fahrenheit[i] = 1.8f * celsius[i] + 32;
}

// Every variant is correct on a GPU, and all but the last in the simulator.
//> let n = 96
//> let threads = 32
//> let grid = dim3(ceil_div(n, threads))
//> let half = 0.5f
//> cases n = 33
//> tune STEP = 1, 2
//> buffer float x[n] = i
//> buffer float y[n]
//> buffer float spare[n] = 0
//> scratch spare
//> fill offset = 3
//> texture image = x
//> variant kernel
//> launch add<<<grid, threads>>>(x, y, n, 3)
//> variant overload
//> call run(x, y, size(x))
//> variant template
//> call ops::run<float, threads>(x, y, n, {6 * half}, 0)
//> variant loop
//> call cudaMemcpy(y, x, n * sizeof(float), cudaMemcpyDeviceToDevice)
//> repeat 3 with turn
//> let amount = turn * STEP / STEP
//> call addOnStream(y, spare, n, grid, amount)
//> swap y, spare
//> end
//> variant variables
//> call countAndAdd(x, spare, n)
//> launch finish<<<grid, threads>>>(spare, y, n)
//> variant texture
//> call fetchAll(image, y, n, "fetching")
//> variant library
//> call withDriver(x, y, n)
//> expect y = x[i] + 3

#include <cuda.h>

#include <cstdio>

__constant__ float offset;
__device__ int count;

__global__ void add(const float* x, float* y, int n, float amount) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] + amount;
}

__global__ void addOffset(const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] + offset - n, atomicAdd(&count, 1);
}

__global__ void finish(const float* x, float* y, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] + count;
}

__global__ void fetch(cudaTextureObject_t image, float* y) {
  y[threadIdx.x] = tex1Dfetch<float>(image, threadIdx.x) + 3;
}

void run(const float* x, float* y, long long n) { add<<<1, n>>>(x, y, n, 3); }
void run(const float* x, float* y, int n) { add<<<1, n>>>(x, y, n, -1); }

namespace ops {
struct Amount {
  float value;
};
template <class T, int THREADS>
void run(const T* x, T* y, int n, Amount amount, cudaStream_t stream) {
  add<<<(n + THREADS - 1) / THREADS, THREADS, 0, stream>>>(x, y, n, amount.value);
}
}  // namespace ops

void addOnStream(const float* x, float* y, int n, dim3 grid, int amount) {
  static cudaStream_t stream = nullptr;
  if (stream == nullptr) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  add<<<grid, 32, 0, stream>>>(x, y, n, amount);
}

void countAndAdd(const float* x, float* y, int n) { addOffset<<<1, n>>>(x, y, n); }

void fetchAll(cudaTextureObject_t image, float* y, int n, const char* word) {
  std::printf("%s %d\n", word, n);
  fetch<<<1, n>>>(image, y);
}

CUresult withDriver(const float* x, float* y, int n) {
  const CUresult copied = cuMemcpyDtoD(CUdeviceptr(y), CUdeviceptr(x), n * sizeof(float));
  add<<<1, n>>>(y, y, n, 3);
  return copied;
}

void definedElsewhere();
int main() { definedElsewhere(); }

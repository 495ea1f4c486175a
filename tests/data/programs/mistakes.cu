// One mistake for each argument. A comment "@NAME" marks the line that must be named for it, and
// "&NAME" the other line that the fault points to.
#include <signal.h>
#include <unistd.h>

#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

struct Rows {
  int count;
  float* values;
};

__constant__ float weights[4];

__global__ void twice(float* a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] *= 2;  // @beyond &host_pointer &stack_pointer
}
__global__ void ones(float* a) { a[threadIdx.x] = 1; }
__global__ void copy(float* to, const float* from) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void ofRows(Rows rows) { rows.values[threadIdx.x] = rows.count; }
__global__ void throughRows(Rows* rows) { rows->values[threadIdx.x] = 1; }
__global__ void hello() {
  // On a GPU, it outlasts the program.
  for (int turn = 0; turn < 500; ++turn) __nanosleep(1000000);
  printf("hello\n");
}
__global__ void insists(int n) { assert(n < 0); }  // @assert
__global__ void dynamic(float* a) {
  extern __shared__ float tile[];
  tile[threadIdx.x] = 1;
  a[threadIdx.x] = tile[threadIdx.x];
}

int hugeArray(int at) {  // @stack
  volatile float values[50000000];
  return values[at] = 1;
}

int main(int argc, char** argv) {
  const auto is = [&](const char* name) { return strcmp(argv[1], name) == 0; };
  const int n = 256;
  const size_t bytes = n * sizeof(float);
  float* host = (float*)calloc(n, sizeof(float));  // &host_overrun
  float *device, *other, *pinned, *managed;
  cudaMalloc(&device, bytes);  // &device_read &device_write &device_memcpy &overrun &offset_overrun &free_device &short_copy &inside
  cudaMalloc(&other, bytes);
  cudaMallocHost(&pinned, bytes);
#ifdef NO_MANAGED
  cudaMalloc(&managed, bytes);
#else
  cudaMallocManaged(&managed, bytes);
#endif
  cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
  cudaMemset(other, 0, bytes);
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);

  if (is("host_pointer")) twice<<<1, n>>>(host, n);  // @host_pointer
  float onStack[8] = {};
  if (is("stack_pointer")) twice<<<1, 8>>>(onStack, 8);  // @stack_pointer
  if (is("in_struct")) ofRows<<<1, 8>>>(Rows{8, host});  // @in_struct
  if (is("shallow_copy")) {
    const Rows rows{8, host};
    cudaMemcpy(other, &rows, sizeof rows, cudaMemcpyHostToDevice);
    throughRows<<<1, 8>>>((Rows*)other);  // @shallow_copy
  }
  if (is("host_memset")) cudaMemset(host, 0, bytes);  // @host_memset
  if (is("device_read")) printf("%f\n", device[3]);  // @device_read
  if (is("device_write")) device[3] = 1;  // @device_write
  if (is("device_memcpy")) memcpy(host, device, bytes - argc);  // @device_memcpy
  if (is("reversed")) cudaMemcpy(host, device, bytes, cudaMemcpyHostToDevice);  // @reversed
  if (is("wrong_direction")) cudaMemcpy(other, device, bytes, cudaMemcpyDeviceToHost);  // @wrong_direction
  if (is("overrun")) cudaMemset(device, 0, 2 * bytes);  // @overrun
  if (is("offset_overrun")) cudaMemcpy(host, device + 1, bytes, cudaMemcpyDeviceToHost);  // @offset_overrun
  if (is("host_overrun")) cudaMemcpy(host + 1, device, bytes, cudaMemcpyDeviceToHost);  // @host_overrun
  if (is("vector_overrun")) {
    std::vector<float> few(8);
    cudaMemcpy(few.data(), device, bytes, cudaMemcpyDeviceToHost);  // @vector_overrun
  }
  if (is("symbol_overrun")) cudaMemcpyToSymbol(weights, host, 5 * sizeof(float));  // @symbol_overrun
  if (is("short_copy")) cudaMemcpy(host, device, n, cudaMemcpyDeviceToHost);  // @short_copy
  if (is("short_allocation")) {
    float* tooFew;
    cudaMalloc((void**)&tooFew, n);  // @short_allocation
    ones<<<1, n>>>(tooFew);
  }
  if (is("short_malloc")) {
    float* tiny = (float*)malloc(n);  // @short_malloc
    cudaMemcpy(tiny, device, bytes, cudaMemcpyDeviceToHost);
  }
  if (is("launch_after_free") || is("copy_after_free") || is("double_free")) {
    cudaFree(device);  // &launch_after_free &copy_after_free &double_free
    // It must not take the place of the freed one.
    float* next;
    cudaMalloc(&next, bytes);
    if (is("launch_after_free")) twice<<<1, n>>>(device, n);  // @launch_after_free
    if (is("copy_after_free")) cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost);  // @copy_after_free
    if (is("double_free")) cudaFree(device);  // @double_free
    return 0;
  }
  if (is("launch_when_freed") || is("copy_when_freed") || is("freed_again")) {
    cudaFree(device);
    if (is("launch_when_freed")) twice<<<1, n>>>(device, n);  // @launch_when_freed
    if (is("copy_when_freed")) cudaMemcpy(host, device, bytes, cudaMemcpyDeviceToHost);  // @copy_when_freed
    if (is("freed_again")) cudaFree(device);  // @freed_again
    return 0;
  }
  if (is("host_after_free")) {
    cudaFree(managed);  // &host_after_free
    return managed[0];  // @host_after_free
  }
  if (is("free_host")) cudaFree(host);  // @free_host
  if (is("free_device")) free(device);  // @free_device
  if (is("inside")) cudaFree(device + 1);  // @inside
  if (is("unchecked")) ones<<<1, 2048>>>(device);  // @unchecked
  if (is("empty_grid")) ones<<<n / 1000, 32>>>(device);  // @empty_grid
  if (is("no_opt_in")) dynamic<<<1, 32, 64 << 10>>>(device);  // @no_opt_in
  if (is("checked")) {
    ones<<<1, 2048>>>(device);  // @checked
    puts(cudaGetErrorName(cudaGetLastError()));
  }
  if (is("managed_early")) {
    ones<<<1, n>>>(managed);  // &managed_early
    printf("%g\n", managed[7]);  // @managed_early
  }
  if (is("pinned_early")) {
    cudaMemcpyAsync(pinned, device, bytes, cudaMemcpyDeviceToHost, first);  // &pinned_early
    cudaStreamSynchronize(second);
    printf("%g\n", pinned[7]);  // @pinned_early
  }
  if (is("copy_early")) {
    ones<<<1, n, 0, first>>>(device);  // &copy_early
    cudaMemcpyAsync(pinned, device, bytes, cudaMemcpyDeviceToHost, second);  // @copy_early
  }
  if (is("launch_early")) {
    cudaMemcpyAsync(device, pinned, bytes, cudaMemcpyHostToDevice, first);  // &launch_early
    copy<<<1, n, 0, second>>>(other, device);  // @launch_early
  }
  if (is("after_neighbour") || is("saved_early")) {
    ones<<<1, 32>>>(managed);
    managed[200] = 0;
    if (is("after_neighbour")) printf("%g\n", managed[7]);  // @after_neighbour
    if (is("saved_early")) write(fileno(tmpfile()), managed, bytes);  // @saved_early
  }
  if (is("past_managed")) for (int at = 0; at < 100 * n; ++at) managed[at] = 0;  // @past_managed
  if (is("ampersand")) cudaMemcpy(&device, host, bytes, cudaMemcpyHostToDevice);  // @ampersand
  if (is("symbol_as_pointer")) cudaMemcpy(weights, host, 16, cudaMemcpyHostToDevice);  // @symbol_as_pointer
  if (is("reversed_symbol")) printf("%d", cudaMemcpyToSymbol(weights, host, 4, 0, cudaMemcpyDeviceToHost));  // @reversed_symbol
  if (is("no_kernel")) printf("%d", cudaLaunchKernel((void*)hugeArray, 1, 1, nullptr));  // @no_kernel
  if (is("polled")) {
    hello<<<1, 1>>>();
    printf("%d\n", cudaStreamQuery(0));
  }
  if (is("quoted_symbol")) cudaMemcpyToSymbol("weights", host, 16);  // @quoted_symbol
  if (is("lost_output")) {
    hello<<<1, 1>>>();  // @lost_output
    return 0;
  }
  if (is("beyond") || is("assert")) {
    if (is("beyond")) twice<<<2, n>>>(device, 2 * n);  // &beyond
    if (is("assert")) insists<<<1, 1>>>(n);  // &assert
    puts(cudaGetErrorName(cudaGetLastError()));
    puts(cudaGetErrorString(cudaDeviceSynchronize()));
    puts(cudaGetErrorName(cudaGetLastError()));
    puts(cudaGetErrorName(cudaGetLastError()));
    puts(cudaGetErrorName(cudaMalloc(&other, bytes)));
  }
  if (is("leak")) cudaMalloc(&other, bytes);
  if (is("null")) *(volatile int*)nullptr = 1;  // @null
  if (is("stack")) hugeArray(argc);
  if (is("abort")) assert(argc == 0);  // @abort
  while (is("endless")) continue;
  if (is("children")) {
    // The second leaves the program's session, as a daemon would.
    for (int child = 0; child < 2; ++child) {
      if (const pid_t id = fork()) {
        printf("%d\n", id);
      } else {
        if (child == 1) setsid();
        sleep(30);
        _exit(0);
      }
    }
    if (argc > 2) sleep(30);
  }
  if (is("echo")) {
    char folder[4096];
    printf("%s\n", getcwd(folder, sizeof folder));
    for (int at = 2; at < argc; ++at) printf("[%s]\n", argv[at]);
    for (int letter; (letter = getchar()) != EOF;) fputc(letter, stderr);
    return 7;
  }
  cudaDeviceSynchronize();
  cudaFree(device), cudaFree(other), cudaFreeHost(pinned), cudaFree(managed);
}

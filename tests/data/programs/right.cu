// Uses much of the runtime, and uses it rightly. Each part prints its name if its results hold.
//> options -arch=sm_90
#include <cooperative_groups.h>
#include <cuda.h>

#include <cstdio>
#include <thread>
#include <vector>

#define OK(call) \
  if (cudaError_t error = (call)) return !printf("line %d: %s\n", __LINE__, cudaGetErrorName(error))

constexpr int kCount = 1024;
constexpr size_t kBytes = kCount * sizeof(int);

__constant__ int offsets[2];
__device__ int total;
#ifdef NO_MANAGED
__device__ int shared = 6;
#else
__managed__ int shared = 5;
#endif

struct Node {
  int value;
  Node* next;
};

__global__ void add(int* a, int amount) { a[blockIdx.x * blockDim.x + threadIdx.x] += amount; }
__global__ void sum(const int* a) { atomicAdd(&total, a[threadIdx.x] + offsets[1] + shared); }
__global__ void tally(int* counter) { atomicAdd(counter, 1); }
__global__ void walk(Node* node) {
  for (; node != nullptr; node = node->next) node->value *= 2;
}
__global__ void allocate(int* granted, size_t bytes) {
  void* volatile block = malloc(bytes);
  *granted = block != nullptr;
  free(block);
}
__global__ void say(int number) { printf("kernel %d\n", number); }
__global__ void reverse(int* a, int* b) {
  const auto grid = cooperative_groups::this_grid();
  b[grid.thread_rank()] = a[grid.thread_rank()];
  grid.sync();
  a[grid.thread_rank()] = b[grid.size() - 1 - grid.thread_rank()];
}
__global__ void ranks(int* a) { a[blockIdx.x] = cooperative_groups::this_cluster().block_rank(); }
__global__ void last(int* a, int at) {
  extern __shared__ int tile[];
  ((volatile int*)tile)[at] = 9;
  a[0] = ((volatile int*)tile)[at];
}
__global__ void sample(float* out, cudaTextureObject_t rows, cudaTextureObject_t run,
                       cudaTextureObject_t layers, cudaTextureObject_t cube, cudaSurfaceObject_t surface) {
  out[0] = tex2D<float>(rows, 1.5f, 2.5f);
  out[1] = tex2D<float>(rows, -3.0f, 0.5f);
  out[2] = tex2D<float>(rows, 1.5f, 9.0f);
  out[3] = tex1Dfetch<float>(run, 2);
  out[4] = tex2DLayered<float>(layers, 2.0f, 0.5f, 3);
  out[5] = texCubemap<float>(cube, 0.1f, -1.0f, 0.6f);
  out[6] = tex2DLayered<float>(layers, 2.0f, 0.5f, -1);
  out[7] = texCubemap<float>(cube, 1.0f, 1.0f, 1.0f);
  surf2Dwrite(42.0f, surface, 4, 1);
}
__global__ void loadTile(const __grid_constant__ CUtensorMap map, int* out) {
  __shared__ alignas(128) int tile[4][8];
  __shared__ unsigned long long barrier;
  const unsigned at = __cvta_generic_to_shared(&barrier);
  asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(at) : "memory");
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 128;" ::"r"(at));
  asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {8, 2}], [%2];"
               ::"r"((unsigned)__cvta_generic_to_shared(tile)), "l"(&map), "r"(at) : "memory");
  asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], 0; @!p bra again; }" ::"r"(at) : "memory");
  *out = tile[1][3];
}

int *device, *pinned;
std::vector<int> host(kCount);

int valueAt(const int* pointer) {
  int value = -1;
  cudaMemcpy(&value, pointer, sizeof value, cudaMemcpyDefault);
  return value;
}

bool symbols() {
  const int given[2] = {0, 3};
  int found = 0;
  OK(cudaMemcpyToSymbol(offsets, given, sizeof given));
#ifndef NO_MANAGED
  shared += 1;
#endif
  sum<<<1, 32>>>(device);
  OK(cudaMemcpyFromSymbol(&found, total, sizeof found));
  return found == 31 * 32 / 2 + 32 * (3 + 6);
}

bool managed() {
  Node* head = nullptr;
  for (int value = 1; value <= 3; ++value) {
    Node* node;
    OK(cudaMallocManaged(&node, sizeof *node));
    *node = {value, head};
    head = node;
  }
  walk<<<1, 1>>>(head);
  OK(cudaDeviceSynchronize());
  const bool right = head->value == 6 && head->next->next->value == 2;
  for (Node* next; head != nullptr; head = next) next = head->next, cudaFree(head);
  return right;
}

bool mapped() {
  // The host uses one half of a page while a kernel writes the other.
  pinned[0] = pinned[100] = 1;
  add<<<1, 32>>>(pinned, 1);
  pinned[100] += 5;
  OK(cudaHostRegister(host.data(), kBytes, cudaHostRegisterMapped));
  int* seen;
  OK(cudaHostGetDevicePointer(&seen, host.data(), 0));
  add<<<2, 32>>>(seen, 7);
  OK(cudaDeviceSynchronize());
  OK(cudaHostUnregister(host.data()));
  return pinned[0] == 2 && pinned[100] == 6 && host[63] == 70 && host[64] == 64;
}

bool streams() {
  cudaStream_t all[4];
  cudaEvent_t done;
  OK(cudaEventCreateWithFlags(&done, cudaEventDisableTiming));
  OK(cudaMemset(device, 0, sizeof(int)));
  for (cudaStream_t& stream : all) OK(cudaStreamCreate(&stream));
  for (cudaStream_t stream : all) tally<<<1, 8, 0, stream>>>(device);
  if (valueAt(device) != 32) return false;
  for (int part = 0; part < 4; ++part) {
    const int at = part * kCount / 4;
    pinned[at] = part;
    OK(cudaMemcpyAsync(device + at, pinned + at, kBytes / 4, cudaMemcpyHostToDevice, all[part]));
    add<<<1, kCount / 4, 0, all[part]>>>(device + at, 10);
    OK(cudaEventRecord(done, all[part]));
    OK(cudaStreamWaitEvent(all[0], done));
  }
  OK(cudaMemcpyAsync(pinned, device, kBytes, cudaMemcpyDeviceToHost, all[0]));
  static int seen;
  OK(cudaLaunchHostFunc(all[0], [](void*) { seen = pinned[768]; }, nullptr));
  OK(cudaEventRecord(done, all[0]));
  while (cudaEventQuery(done) == cudaErrorNotReady) continue;
  return seen == 13 && pinned[256] == 11;
}

bool graphs() {
  cudaStream_t trunk, branch;
  cudaEvent_t fork, join;
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamCreate(&trunk), cudaStreamCreate(&branch), cudaEventCreate(&fork), cudaEventCreate(&join);
  OK(cudaMemset(device, 0, kBytes));
  OK(cudaStreamBeginCapture(trunk, cudaStreamCaptureModeGlobal));
  add<<<1, 64, 0, trunk>>>(device, 1);
  OK(cudaEventRecord(fork, trunk));
  OK(cudaStreamWaitEvent(branch, fork));
  add<<<1, 32, 0, branch>>>(device, 10);
  OK(cudaEventRecord(join, branch));
  OK(cudaStreamWaitEvent(trunk, join));
  OK(cudaStreamEndCapture(trunk, &graph));
  size_t count = 0;
  cudaGraphNode_t nodes[2], added;
  OK(cudaGraphGetNodes(graph, nullptr, &count));
  if (count != 2 || valueAt(device) != 0) return false;
  OK(cudaGraphGetNodes(graph, nodes, &count));
  OK(cudaGraphAddMemcpyNode1D(&added, graph, nodes, 2, pinned, device, kBytes, cudaMemcpyDeviceToHost));
  OK(cudaGraphInstantiate(&ready, graph));
  for (int round = 0; round < 3; ++round) OK(cudaGraphLaunch(ready, trunk));
  OK(cudaStreamSynchronize(trunk));
  return pinned[0] == 33 && pinned[40] == 3;
}

bool launches() {
  for (int at = 0; at < kCount; ++at) host[at] = at;
  OK(cudaMemcpy(device, host.data(), kBytes, cudaMemcpyHostToDevice));
  int* spare = device + 512;
  void* arguments[] = {&device, &spare};
  OK(cudaLaunchCooperativeKernel((void*)reverse, 4, 32, arguments));
  if (valueAt(device) != 127) return false;
  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {4, 1, 1};
  const cudaLaunchConfig_t shape{8, 1, 0, nullptr, &cluster, 1};
  OK(cudaLaunchKernelEx(&shape, ranks, device));
  OK(cudaFuncSetAttribute(last, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
  last<<<1, 1, 100000>>>(device, 24999);
  int blocks = 0;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add, 256, 0));
  return valueAt(device + 7) == 3 && valueAt(device) == 9 && blocks == 8;
}

bool images() {
  float values[6][4][4], found[8], written[4][4];
  for (int at = 0; at < 96; ++at) values[at / 16][at / 4 % 4][at % 4] = at;
  float* rows;
  size_t pitch;
  OK(cudaMallocPitch(&rows, &pitch, 16, 4));
  OK(cudaMemcpy2D(rows, pitch, values, 16, 16, 4, cudaMemcpyHostToDevice));
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc from[5] = {{cudaResourceTypePitch2D}, {cudaResourceTypeLinear}};
  from[0].res.pitch2D = {rows, format, 4, 4, pitch};
  from[1].res.linear = {rows, format, 16};
  for (int at : {2, 3}) {
    OK(cudaMalloc3DArray(&from[at].res.array.array, &format, {4, 4, 6}, at == 2 ? cudaArrayLayered : cudaArrayCubemap));
    cudaMemcpy3DParms copy{};
    copy.srcPtr = {values, 16, 4, 4};
    copy.dstArray = from[at].res.array.array;
    copy.extent = {4, 4, 6};
    copy.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3D(&copy));
  }
  OK(cudaMallocArray(&from[4].res.array.array, &format, 4, 4, cudaArraySurfaceLoadStore));
  OK(cudaMemcpy2DToArray(from[4].res.array.array, 0, 0, values, 16, 16, 4, cudaMemcpyHostToDevice));
  cudaTextureDesc how[4] = {{{cudaAddressModeBorder, cudaAddressModeClamp}}};
  how[2].filterMode = cudaFilterModeLinear;
  how[3].addressMode[0] = how[3].addressMode[1] = cudaAddressModeWrap;
  cudaTextureObject_t textures[4];
  cudaSurfaceObject_t surface;
  for (int at = 0; at < 4; ++at) OK(cudaCreateTextureObject(&textures[at], &from[at], &how[at], nullptr));
  OK(cudaCreateSurfaceObject(&surface, &from[4]));
  sample<<<1, 1>>>((float*)device, textures[0], textures[1], textures[2], textures[3], surface);
  OK(cudaMemcpy(found, device, sizeof found, cudaMemcpyDeviceToHost));
  OK(cudaMemcpy2DFromArray(written, 16, from[4].res.array.array, 0, 0, 16, 4, cudaMemcpyDeviceToHost));
  for (int at : {2, 3, 4}) OK(cudaFreeArray(from[at].res.array.array));
  OK(cudaFree(rows));
  // The cube's face is the fourth, -y, where x gives the column and -z the row.
  return found[0] == 9 && found[1] == 0 && found[2] == 13 && found[3] == 2 && found[4] == 49.5f &&
         found[5] == 50 && found[6] == 81.5f && found[7] == 64 && written[1][1] == 42 && written[1][2] == 6;
}

bool tensorMap() {
  OK(cudaMemcpy(device, host.data(), kBytes, cudaMemcpyHostToDevice));
  CUtensorMap map;
  const cuuint64_t sizes[] = {32, 16}, strides[] = {128};
  const cuuint32_t box[] = {8, 4}, steps[] = {1, 1};
  if (cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, device, sizes, strides, box, steps,
                             CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                             CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE))
    return false;
  loadTile<<<1, 1>>>(map, device + 1000);
  return valueAt(device + 1000) == 3 * 32 + 11;
}

bool threads() {
  int found[4] = {};
  std::vector<std::thread> all;
  for (int own = 0; own < 4; ++own) {
    all.emplace_back([own, &found] {
      int* mine;
      cudaMallocAsync(&mine, 32 * sizeof(int), cudaStreamPerThread);
      cudaMemsetAsync(mine, 0, 32 * sizeof(int), cudaStreamPerThread);
      for (int round = 0; round < 20; ++round) add<<<1, 32, 0, cudaStreamPerThread>>>(mine, own);
      cudaMemcpyAsync(&found[own], mine, sizeof(int), cudaMemcpyDeviceToHost, cudaStreamPerThread);
      cudaFreeAsync(mine, cudaStreamPerThread);
      cudaStreamSynchronize(cudaStreamPerThread);
    });
  }
  for (std::thread& each : all) each.join();
  return found[0] == 0 && found[3] == 60;
}

// Large enough for the simulator to skip a launch that is the same as an earlier one.
bool repeats() {
  int* large;
  const size_t bytes = (1 << 16) * sizeof(int);
  OK(cudaMalloc(&large, bytes));
  for (int round = 0; round < 9; ++round) {
    if (round < 6) OK(cudaMemset(large, round == 3, bytes));
    add<<<256, 256>>>(large, 2);
    if (valueAt(large + 999) != (round == 3 ? 0x01010103 : round < 6 ? 2 : 2 * (round - 4))) return false;
  }
  return cudaFree(large) == cudaSuccess;
}

// A quarter of the bytes is as many as there are elements, and is no missing sizeof.
bool chunks() {
  const size_t quarter = 4096 / 4;
  for (int part = 0; part < 4; ++part)
    OK(cudaMemcpy((char*)device + part * quarter, (char*)host.data() + part * quarter, quarter, cudaMemcpyHostToDevice));
  // The system is handed one part of a page while a kernel writes another.
  add<<<1, 32>>>(pinned, 1);
  FILE* file = tmpfile();
  setbuf(file, nullptr);
  return fwrite(pinned + 512, 4, 512, file) == 512 && valueAt(device + 1023) == 1023;
}

bool heap() {
  OK(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  allocate<<<1, 1>>>(device, 20 << 20);
  return valueAt(device) == 1;
}

bool queries() {
  cudaDeviceProp properties;
  cudaPointerAttributes kinds[2];
  int warp = 0, count = 0;
  OK(cudaGetDeviceCount(&count));
  OK(cudaGetDeviceProperties(&properties, 0));
  OK(cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, 0));
  OK(cudaPointerGetAttributes(&kinds[0], device + 1));
  OK(cudaPointerGetAttributes(&kinds[1], host.data()));
  return count == 1 && warp == 32 && properties.major == 9 && properties.maxThreadsDim[2] == 64 &&
         properties.sharedMemPerBlock == 49152 && kinds[0].type == cudaMemoryTypeDevice &&
         kinds[1].type == cudaMemoryTypeUnregistered;
}

int main() {
  for (int at = 0; at < kCount; ++at) host[at] = at;
  cudaMalloc(&device, kBytes);
  cudaHostAlloc(&pinned, kBytes, cudaHostAllocMapped);
  cudaMemcpy(device, host.data(), kBytes, cudaMemcpyHostToDevice);
#define PART(name) printf("%s %s\n", #name, name() && cudaGetLastError() == cudaSuccess ? "holds" : "FAILS")
  PART(symbols);
#ifndef NO_MANAGED
  PART(managed);
#endif
  PART(mapped), PART(streams), PART(graphs), PART(launches);
  PART(images), PART(tensorMap), PART(threads), PART(repeats), PART(chunks), PART(heap), PART(queries);
  // A kernel's output comes when the host waits.
  say<<<1, 1>>>(1);
  puts("host");
  cudaFree(device);
  cudaFreeHost(pinned);
}

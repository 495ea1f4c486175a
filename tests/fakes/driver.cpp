// A stand-in for libcuda.so.1 with two GPUs that can be listed and opened, but run nothing.
// FAKE_VERSION and FAKE_CAPABILITY set what it reports. FAKE_INIT and FAKE_LOAD set the codes that
// cuInit and loading a module return; FAKE_INIT=-1 crashes. From wait number FAKE_SLICED_FROM on,
// some hundreds are as slow as beside another process. The file FAKE_CONTEXT gets the id of the
// process that opens a GPU.

#include <cuda.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>

#include "tests/fakes/stand_in.h"

namespace {

#ifdef STUB
constexpr int kSuccess = CUDA_ERROR_STUB_LIBRARY;
#else
constexpr int kSuccess = CUDA_SUCCESS;
#endif

/// After a module has failed to load, every call fails alike, as after a fault.
int stickyCode = kSuccess;

}  // namespace

#define DOES_NOTHING(symbol)                       \
  extern "C" int idle_##symbol() __asm__(#symbol); \
  extern "C" int idle_##symbol() { return stickyCode; }

EXPORTED(cuInit, fakeInit, unsigned /*flags*/) {
  const int code = setting("FAKE_INIT", kSuccess);
  if (code < 0) std::raise(SIGKILL);
  return code;
}

EXPORTED(cuDriverGetVersion, fakeVersion, int* version) {
  *version = setting("FAKE_VERSION", 13000);
  return kSuccess;
}

EXPORTED(cuDeviceGetCount, fakeCount, int* count) {
  *count = 2;
  return kSuccess;
}

EXPORTED(cuDeviceGet, fakeDevice, int* device, int ordinal) {
  *device = ordinal;
  return kSuccess;
}

EXPORTED(cuDeviceGetName, fakeName, char* name, int length, int /*device*/) {
  std::strncpy(name, "Stand-in <b>GPU</b>", static_cast<size_t>(length));
  return kSuccess;
}

EXPORTED(cuDeviceGetUuid, fakeUuid, CUuuid* uuid, int device) {
  std::memset(uuid->bytes, 0xA0 + device, sizeof uuid->bytes);
  uuid->bytes[4] = 0;
  return kSuccess;
}

EXPORTED(cuDeviceTotalMem_v2, fakeMemory, size_t* bytes, int /*device*/) {
  *bytes = size_t{16} << 30;
  return kSuccess;
}

EXPORTED(cuDeviceGetAttribute, fakeAttribute, int* value, int attribute, int /*device*/) {
  const int capability = setting("FAKE_CAPABILITY", 90);
  if (attribute == CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE) return CUDA_ERROR_INVALID_VALUE;
  if (attribute > 150) return CUDA_ERROR_INVALID_VALUE;
  *value = 1024;
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) *value = capability / 10;
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) *value = capability % 10;
  return kSuccess;
}

EXPORTED(cuDevicePrimaryCtxRetain, fakeRetain) {
  if (const char* path = std::getenv("FAKE_CONTEXT")) std::ofstream(path) << getpid();
  return stickyCode;
}

EXPORTED(cuCtxSynchronize, fakeWait) {
  static const int first = setting("FAKE_SLICED_FROM", -1);
  static int waits = 0;
  ++waits;
  if (first >= 0 && waits > first && waits < first + 700) usleep(300);
  return stickyCode;
}

EXPORTED(cuModuleLoadDataEx, fakeLoad) {
  stickyCode = setting("FAKE_LOAD", CUDA_ERROR_NOT_SUPPORTED);
  return stickyCode;
}

EXPORTED(cuFuncGetAttribute, fakeKernelAttribute, int* value, int attribute) {
  *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
  if (attribute == CU_FUNC_ATTRIBUTE_NUM_REGS) *value = 77;
  return stickyCode;
}

EXPORTED(cuOccupancyMaxActiveBlocksPerMultiprocessor, fakeBlocks, int* blocks, void* /*kernel*/,
         int threads) {
  *blocks = 768 / threads;
  return stickyCode;
}

EXPORTED(cuOccupancyMaxPotentialBlockSize, fakeBlockSize, int* /*grid*/, int* threads) {
  *threads = 768;
  return stickyCode;
}

#ifdef WITH_OPTIONAL_SYMBOLS
// It knows one code that no header does, as a driver from a later release would.
EXPORTED(cuGetErrorName, fakeErrorName, int code, const char** name) {
  *name = code == 4242 ? "CUDA_ERROR_FROM_THE_FUTURE" : nullptr;
  return *name != nullptr ? kSuccess : CUDA_ERROR_INVALID_VALUE;
}

EXPORTED(cuGetErrorString, fakeErrorString, int code, const char** meaning) {
  *meaning = code == 4242 ? "something new went wrong" : nullptr;
  return *meaning != nullptr ? kSuccess : CUDA_ERROR_INVALID_VALUE;
}

DOES_NOTHING(cuEventElapsedTime_v2)
#endif

DOES_NOTHING(cuCtxSetCurrent)
DOES_NOTHING(cuCtxSetLimit)
DOES_NOTHING(cuModuleUnload)
DOES_NOTHING(cuModuleGetFunction)
DOES_NOTHING(cuModuleGetGlobal_v2)
DOES_NOTHING(cuFuncSetAttribute)
DOES_NOTHING(cuLaunchKernel)
DOES_NOTHING(cuArray3DCreate_v2)
DOES_NOTHING(cuArrayDestroy)
DOES_NOTHING(cuMemcpy3DAsync_v2)
DOES_NOTHING(cuTexObjectCreate)
DOES_NOTHING(cuTexObjectDestroy)
DOES_NOTHING(cuSurfObjectCreate)
DOES_NOTHING(cuSurfObjectDestroy)
DOES_NOTHING(cuMemGetInfo_v2)
DOES_NOTHING(cuMemAlloc_v2)
DOES_NOTHING(cuMemFree_v2)
DOES_NOTHING(cuMemHostAlloc)
DOES_NOTHING(cuMemHostGetDevicePointer_v2)
DOES_NOTHING(cuMemFreeHost)
DOES_NOTHING(cuMemcpyHtoD_v2)
DOES_NOTHING(cuMemcpyDtoH_v2)
DOES_NOTHING(cuMemcpyDtoDAsync_v2)
DOES_NOTHING(cuMemsetD8_v2)
DOES_NOTHING(cuMemsetD16_v2)
DOES_NOTHING(cuEventCreate)
DOES_NOTHING(cuEventDestroy_v2)
DOES_NOTHING(cuEventRecord)
DOES_NOTHING(cuEventElapsedTime)

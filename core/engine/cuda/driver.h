#pragma once

#include <cuda.h>

#include "core/engine/cuda/status.h"
#include "core/model/survey.h"

namespace kernelpad::cuda {

/// The driver's entry points, each bound by its exact versioned name. They return int, because a
/// newer driver's codes lie outside the header's enumeration.
struct Driver {
  /// The first candidate that is a real driver. It is not initialised yet.
  static std::optional<Driver> find(QList<SkippedLibrary>& skipped);

  Status status(int code) const;

  FoundLibrary library;

  int (*init)(unsigned) = nullptr;
  int (*driverGetVersion)(int*) = nullptr;
  int (*deviceGetCount)(int*) = nullptr;
  int (*deviceGet)(CUdevice*, int) = nullptr;
  int (*deviceGetName)(char*, int, CUdevice) = nullptr;
  int (*deviceGetUuid)(CUuuid*, CUdevice) = nullptr;
  int (*deviceGetAttribute)(int*, int, CUdevice) = nullptr;
  int (*deviceTotalMem)(size_t*, CUdevice) = nullptr;
  int (*primaryCtxRetain)(CUcontext*, CUdevice) = nullptr;
  int (*ctxSetCurrent)(CUcontext) = nullptr;
  int (*ctxSetLimit)(CUlimit, size_t) = nullptr;
  int (*ctxSynchronize)() = nullptr;
  int (*moduleLoadDataEx)(CUmodule*, const void*, unsigned, CUjit_option*, void**) = nullptr;
  int (*moduleUnload)(CUmodule) = nullptr;
  int (*moduleGetFunction)(CUfunction*, CUmodule, const char*) = nullptr;
  int (*moduleGetGlobal)(CUdeviceptr*, size_t*, CUmodule, const char*) = nullptr;
  int (*funcGetAttribute)(int*, CUfunction_attribute, CUfunction) = nullptr;
  int (*funcSetAttribute)(CUfunction, CUfunction_attribute, int) = nullptr;
  int (*launchKernel)(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                      unsigned, CUstream, void**, void**) = nullptr;
  int (*occupancyBlocks)(int*, CUfunction, int, size_t) = nullptr;
  int (*occupancyBlockSize)(int*, int*, CUfunction, CUoccupancyB2DSize, size_t, int) = nullptr;
  int (*memGetInfo)(size_t*, size_t*) = nullptr;
  int (*memAlloc)(CUdeviceptr*, size_t) = nullptr;
  int (*memFree)(CUdeviceptr) = nullptr;
  int (*memHostAlloc)(void**, size_t, unsigned) = nullptr;
  int (*memHostGetDevicePointer)(CUdeviceptr*, void*, unsigned) = nullptr;
  int (*memFreeHost)(void*) = nullptr;
  int (*memcpyHtoD)(CUdeviceptr, const void*, size_t) = nullptr;
  int (*memcpyDtoH)(void*, CUdeviceptr, size_t) = nullptr;
  int (*memcpyDtoDAsync)(CUdeviceptr, CUdeviceptr, size_t, CUstream) = nullptr;
  int (*memsetD8)(CUdeviceptr, unsigned char, size_t) = nullptr;
  int (*memsetD16)(CUdeviceptr, unsigned short, size_t) = nullptr;
  int (*eventCreate)(CUevent*, unsigned) = nullptr;
  int (*eventDestroy)(CUevent) = nullptr;
  int (*eventRecord)(CUevent, CUstream) = nullptr;
  int (*eventElapsedTime)(float*, CUevent, CUevent) = nullptr;

  /// Optional: status() falls back on Kernelpad's own table.
  int (*getErrorName)(int, const char**) = nullptr;
  int (*getErrorString)(int, const char**) = nullptr;
};

}  // namespace kernelpad::cuda

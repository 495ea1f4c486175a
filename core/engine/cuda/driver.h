#pragma once

#include <cuda.h>

#include "core/engine/cuda/shared_library.h"
#include "core/engine/cuda/status.h"
#include "core/model/survey.h"

namespace kernelpad::cuda {

/// The driver's entry points, each bound by its exact versioned name. They return int, because a
/// newer driver's codes lie outside the header's enumeration.
struct Driver {
  /// The first candidate that is a real driver. It is not initialised yet.
  static std::optional<Driver> find(QList<SkippedLibrary>& skipped);

  Status status(int code) const;

  SharedLibrary file;
  FoundLibrary library{file.path()};

  int (*init)(unsigned) = file.required("cuInit");
  int (*driverGetVersion)(int*) = file.required("cuDriverGetVersion");
  int (*deviceGetCount)(int*) = file.required("cuDeviceGetCount");
  int (*deviceGet)(CUdevice*, int) = file.required("cuDeviceGet");
  int (*deviceGetName)(char*, int, CUdevice) = file.required("cuDeviceGetName");
  int (*deviceGetAttribute)(int*, int, CUdevice) = file.required("cuDeviceGetAttribute");
  int (*deviceTotalMem)(size_t*, CUdevice) = file.required("cuDeviceTotalMem_v2");
  int (*primaryCtxRetain)(CUcontext*, CUdevice) = file.required("cuDevicePrimaryCtxRetain");
  int (*ctxSetCurrent)(CUcontext) = file.required("cuCtxSetCurrent");
  int (*ctxSetLimit)(CUlimit, size_t) = file.required("cuCtxSetLimit");
  int (*ctxSynchronize)() = file.required("cuCtxSynchronize");
  int (*moduleLoadDataEx)(CUmodule*, const void*, unsigned, CUjit_option*,
                          void**) = file.required("cuModuleLoadDataEx");
  int (*moduleUnload)(CUmodule) = file.required("cuModuleUnload");
  int (*moduleGetFunction)(CUfunction*, CUmodule,
                           const char*) = file.required("cuModuleGetFunction");
  int (*moduleGetGlobal)(CUdeviceptr*, size_t*, CUmodule,
                         const char*) = file.required("cuModuleGetGlobal_v2");
  int (*funcGetAttribute)(int*, CUfunction_attribute,
                          CUfunction) = file.required("cuFuncGetAttribute");
  int (*funcSetAttribute)(CUfunction, CUfunction_attribute,
                          int) = file.required("cuFuncSetAttribute");
  int (*launchKernel)(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                      unsigned, CUstream, void**, void**) = file.required("cuLaunchKernel");
  int (*occupancyBlocks)(int*, CUfunction, int,
                         size_t) = file.required("cuOccupancyMaxActiveBlocksPerMultiprocessor");
  int (*occupancyBlockSize)(int*, int*, CUfunction, CUoccupancyB2DSize, size_t,
                            int) = file.required("cuOccupancyMaxPotentialBlockSize");
  int (*memGetInfo)(size_t*, size_t*) = file.required("cuMemGetInfo_v2");
  int (*memAlloc)(CUdeviceptr*, size_t) = file.required("cuMemAlloc_v2");
  int (*memFree)(CUdeviceptr) = file.required("cuMemFree_v2");
  int (*memHostAlloc)(void**, size_t, unsigned) = file.required("cuMemHostAlloc");
  int (*memHostGetDevicePointer)(CUdeviceptr*, void*,
                                 unsigned) = file.required("cuMemHostGetDevicePointer_v2");
  int (*memFreeHost)(void*) = file.required("cuMemFreeHost");
  int (*memcpyHtoD)(CUdeviceptr, const void*, size_t) = file.required("cuMemcpyHtoD_v2");
  int (*memcpyDtoH)(void*, CUdeviceptr, size_t) = file.required("cuMemcpyDtoH_v2");
  int (*memcpyDtoDAsync)(CUdeviceptr, CUdeviceptr, size_t,
                         CUstream) = file.required("cuMemcpyDtoDAsync_v2");
  int (*memsetD8)(CUdeviceptr, unsigned char, size_t) = file.required("cuMemsetD8_v2");
  int (*memsetD16)(CUdeviceptr, unsigned short, size_t) = file.required("cuMemsetD16_v2");
  int (*eventCreate)(CUevent*, unsigned) = file.required("cuEventCreate");
  int (*eventDestroy)(CUevent) = file.required("cuEventDestroy_v2");
  int (*eventRecord)(CUevent, CUstream) = file.required("cuEventRecord");
  int (*array3DCreate)(CUarray*,
                       const CUDA_ARRAY3D_DESCRIPTOR*) = file.required("cuArray3DCreate_v2");
  int (*arrayDestroy)(CUarray) = file.required("cuArrayDestroy");
  int (*memcpy3DAsync)(const CUDA_MEMCPY3D*, CUstream) = file.required("cuMemcpy3DAsync_v2");
  int (*texObjectCreate)(CUtexObject*, const CUDA_RESOURCE_DESC*, const CUDA_TEXTURE_DESC*,
                         const CUDA_RESOURCE_VIEW_DESC*) = file.required("cuTexObjectCreate");
  int (*texObjectDestroy)(CUtexObject) = file.required("cuTexObjectDestroy");
  int (*surfObjectCreate)(CUsurfObject*,
                          const CUDA_RESOURCE_DESC*) = file.required("cuSurfObjectCreate");
  int (*surfObjectDestroy)(CUsurfObject) = file.required("cuSurfObjectDestroy");
  /// The newer name tells MIG instances apart, and came in 11.4.
  int (*deviceGetUuid)(CUuuid*, CUdevice) = file.required("cuDeviceGetUuid", "cuDeviceGetUuid_v2");
  /// The newer name came in 12.8.
  int (*eventElapsedTime)(float*, CUevent, CUevent) = file.required("cuEventElapsedTime",
                                                                    "cuEventElapsedTime_v2");

  /// Optional: the rest are there wherever the first is, which came in 11.4.
  int (*graphInstantiate)(CUgraphExec*, CUgraph,
                          unsigned long long) = file.optional("cuGraphInstantiateWithFlags");
  int (*graphUpload)(CUgraphExec, CUstream) = file.optional("cuGraphUpload");
  int (*graphLaunch)(CUgraphExec, CUstream) = file.optional("cuGraphLaunch");
  int (*graphDestroy)(CUgraph) = file.optional("cuGraphDestroy");
  int (*graphExecDestroy)(CUgraphExec) = file.optional("cuGraphExecDestroy");
  int (*streamCreate)(CUstream*, unsigned) = file.optional("cuStreamCreate");
  int (*streamDestroy)(CUstream) = file.optional("cuStreamDestroy_v2");
  int (*streamBeginCapture)(CUstream,
                            CUstreamCaptureMode) = file.optional("cuStreamBeginCapture_v2");
  int (*streamEndCapture)(CUstream, CUgraph*) = file.optional("cuStreamEndCapture");
  /// Optional: these came in 11.8 and 12.0.
  int (*launchKernelEx)(const CUlaunchConfig*, CUfunction, void**,
                        void**) = file.optional("cuLaunchKernelEx");
  int (*occupancyClusters)(int*, CUfunction,
                           const CUlaunchConfig*) = file.optional("cuOccupancyMaxActiveClusters");
  int (*tensorMapEncodeTiled)(CUtensorMap*, CUtensorMapDataType, cuuint32_t, void*,
                              const cuuint64_t*, const cuuint64_t*, const cuuint32_t*,
                              const cuuint32_t*, CUtensorMapInterleave, CUtensorMapSwizzle,
                              CUtensorMapL2promotion,
                              CUtensorMapFloatOOBfill) = file.optional("cuTensorMapEncodeTiled");

  /// Optional: the last two came in 12.5.
  int (*streamWaitEvent)(CUstream, CUevent, unsigned) = file.optional("cuStreamWaitEvent");
  int (*ctxWaitEvent)(CUcontext, CUevent) = file.optional("cuCtxWaitEvent");
  int (*ctxRecordEvent)(CUcontext, CUevent) = file.optional("cuCtxRecordEvent");
  /// Optional: status() falls back on Kernelpad's own table.
  int (*getErrorName)(int, const char**) = file.optional("cuGetErrorName");
  int (*getErrorString)(int, const char**) = file.optional("cuGetErrorString");
};

}  // namespace kernelpad::cuda

#include "core/engine/cuda/driver.h"

#include "core/engine/cuda/search_paths.h"
#include "core/engine/cuda/shared_library.h"

namespace kernelpad::cuda {
namespace {

void bindDriver(SharedLibrary& library, Driver& driver) {
  library.bindRequired(driver.init, "cuInit");
  library.bindRequired(driver.driverGetVersion, "cuDriverGetVersion");
  library.bindRequired(driver.deviceGetCount, "cuDeviceGetCount");
  library.bindRequired(driver.deviceGet, "cuDeviceGet");
  library.bindRequired(driver.deviceGetName, "cuDeviceGetName");
  library.bindRequired(driver.deviceGetAttribute, "cuDeviceGetAttribute");
  library.bindRequired(driver.deviceTotalMem, "cuDeviceTotalMem_v2");
  library.bindRequired(driver.primaryCtxRetain, "cuDevicePrimaryCtxRetain");
  library.bindRequired(driver.ctxSetCurrent, "cuCtxSetCurrent");
  library.bindRequired(driver.ctxSetLimit, "cuCtxSetLimit");
  library.bindRequired(driver.ctxSynchronize, "cuCtxSynchronize");
  library.bindRequired(driver.moduleLoadDataEx, "cuModuleLoadDataEx");
  library.bindRequired(driver.moduleUnload, "cuModuleUnload");
  library.bindRequired(driver.moduleGetFunction, "cuModuleGetFunction");
  library.bindRequired(driver.moduleGetGlobal, "cuModuleGetGlobal_v2");
  library.bindRequired(driver.funcGetAttribute, "cuFuncGetAttribute");
  library.bindRequired(driver.funcSetAttribute, "cuFuncSetAttribute");
  library.bindRequired(driver.launchKernel, "cuLaunchKernel");
  library.bindRequired(driver.occupancyBlocks, "cuOccupancyMaxActiveBlocksPerMultiprocessor");
  library.bindRequired(driver.occupancyBlockSize, "cuOccupancyMaxPotentialBlockSize");
  library.bindRequired(driver.memGetInfo, "cuMemGetInfo_v2");
  library.bindRequired(driver.memAlloc, "cuMemAlloc_v2");
  library.bindRequired(driver.memFree, "cuMemFree_v2");
  library.bindRequired(driver.memHostAlloc, "cuMemHostAlloc");
  library.bindRequired(driver.memHostGetDevicePointer, "cuMemHostGetDevicePointer_v2");
  library.bindRequired(driver.memFreeHost, "cuMemFreeHost");
  library.bindRequired(driver.memcpyHtoD, "cuMemcpyHtoD_v2");
  library.bindRequired(driver.memcpyDtoH, "cuMemcpyDtoH_v2");
  library.bindRequired(driver.memcpyDtoDAsync, "cuMemcpyDtoDAsync_v2");
  library.bindRequired(driver.memsetD8, "cuMemsetD8_v2");
  library.bindRequired(driver.memsetD16, "cuMemsetD16_v2");
  library.bindRequired(driver.eventCreate, "cuEventCreate");
  library.bindRequired(driver.eventDestroy, "cuEventDestroy_v2");
  library.bindRequired(driver.eventRecord, "cuEventRecord");

  // The first tells MIG instances apart, and came in 11.4; the second came in 12.8.
  if (!library.bindOptional(driver.deviceGetUuid, "cuDeviceGetUuid_v2")) {
    library.bindRequired(driver.deviceGetUuid, "cuDeviceGetUuid");
  }
  if (!library.bindOptional(driver.eventElapsedTime, "cuEventElapsedTime_v2")) {
    library.bindRequired(driver.eventElapsedTime, "cuEventElapsedTime");
  }
  library.bindOptional(driver.getErrorName, "cuGetErrorName");
  library.bindOptional(driver.getErrorString, "cuGetErrorString");
}

}  // namespace

std::optional<Driver> Driver::find(QList<SkippedLibrary>& skipped) {
  // A launch that waits for its kernel would sit out the gate kernel, and be timed with the host's
  // delays. Faults are traced to their launch without it.
  qunsetenv("CUDA_LAUNCH_BLOCKING");
  const auto skip = [&](const QString& path, const QString& reason) {
    const bool told = std::ranges::find(skipped, path, &SkippedLibrary::path) != skipped.end();
    if (path.contains('/') && !told) skipped.append({path, reason});
  };
  for (const QString& name : driverCandidates("libcuda.so.1")) {
    auto library = SharedLibrary::open(name);
    if (!library) {
      skip(name, library.error());
      continue;
    }
    Driver driver{{library->path()}};
    bindDriver(*library, driver);
    if (const auto complete = library->checkRequired(); !complete) {
      skip(library->path(), complete.error());
    } else if (const int code = driver.driverGetVersion(&driver.library.version); code != 0) {
      skip(library->path(), driver.status(code).text());
    } else {
      return driver;
    }
  }
  return std::nullopt;
}

Status Driver::status(int code) const {
  const auto ask = [code](int (*function)(int, const char**)) {
    const char* text = nullptr;
    return function != nullptr && function(code, &text) == CUDA_SUCCESS ? text : nullptr;
  };
  return driverStatus(code, ask(getErrorName), ask(getErrorString));
}

}  // namespace kernelpad::cuda

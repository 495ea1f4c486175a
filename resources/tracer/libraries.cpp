#include "resources/tracer/libraries.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

namespace kernelpad_tracer {
namespace {

/// Linux reads the set of signals before it looks at the first argument, which is no good.
bool isReadable(Address address) {
  const int savedNumber = errno;
  constexpr Size kSetBytes = 8;
  syscall(SYS_rt_sigprocmask, -1, address / kSetBytes * kSetBytes, nullptr, kSetBytes);
  const bool readable = address >= kSetBytes && errno != EFAULT;
  errno = savedNumber;
  return readable;
}

void* openCupti() {
  const char* path = std::getenv(records::kCuptiVariable);
  if (path == nullptr) return nullptr;
  // A process can have only one at work, and PyTorch brings its own.
  for (const char* name : {"libcupti.so.13", "libcupti.so.12"})
    if (void* loaded = dlopen(name, RTLD_NOW | RTLD_NOLOAD)) return loaded;
  return dlopen(path, RTLD_NOW);
}

}  // namespace

std::string Libraries::load() {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  void* cupti = openCupti();
  if (driver == nullptr || cupti == nullptr) return "CUPTI could not be loaded";
  std::string missing;
  const auto bind = [&](void* library, auto& function, const char* name) {
    function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(dlsym(library, name));
    if (function == nullptr) missing = name;
  };
  bind(driver, kernelParameter, "cuKernelGetParamInfo");
  bind(driver, functionParameter, "cuFuncGetParamInfo");
  bind(driver, functionOfKernel, "cuKernelGetFunction");
  missing.clear();
  bind(driver, moduleOfFunction, "cuFuncGetModule");
  bind(driver, variableOfModule, "cuModuleGetGlobal_v2");
  bind(driver, functionAttribute, "cuFuncGetAttribute");
  bind(driver, pointerAttributes, "cuPointerGetAttributes");
  bind(driver, currentContext, "cuCtxGetCurrent");
  bind(driver, waitForContext, "cuCtxSynchronize");
  bind(driver, fill, "cuMemsetD8_v2");
  bind(driver, isCapturing, "cuStreamIsCapturing");
  bind(driver, copy, "cuMemcpy");
  bind(driver, errorWords, "cuGetErrorString");
  bind(cupti, subscribe, "cuptiSubscribe");
  bind(cupti, enableCallback, "cuptiEnableCallback");
  bind(cupti, callbackName, "cuptiGetCallbackName");
  bind(cupti, resultName, "cuptiGetResultString");
  bind(cupti, timestamp, "cuptiGetTimestamp");
  bind(cupti, streamId, "cuptiGetStreamIdEx");
  bind(cupti, registerBuffers, "cuptiActivityRegisterCallbacks");
  bind(cupti, setActivityAttribute, "cuptiActivitySetAttribute");
  bind(cupti, enableActivity, "cuptiActivityEnable");
  bind(cupti, disableActivity, "cuptiActivityDisable");
  bind(cupti, flushActivity, "cuptiActivityFlushAll");
  bind(cupti, nextRecord, "cuptiActivityGetNextRecord");
  return missing.empty() ? missing : "the driver or CUPTI is too old to have " + missing;
}

bool Libraries::accepts(CUptiResult result) const {
  if (result == CUPTI_SUCCESS) return true;
  const char* name = "an unknown error";
  resultName(result, &name);
  Outlet::own().add(records::Troubled(), std::string("CUPTI answered with ") + name);
  Outlet::own().flush();
  return false;
}

Size Libraries::now() const {
  Size nanoseconds = 0;
  timestamp(&nanoseconds);
  return nanoseconds;
}

CUfunction Libraries::functionOf(CUfunction handle) const {
  CUfunction function = nullptr;
  const bool isKernel =
      functionOfKernel != nullptr && functionOfKernel(&function, handle) == CUDA_SUCCESS;
  return isKernel ? function : handle;
}

records::Target Libraries::targetOf(Address address) const {
  std::array names{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                   CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  records::Target target{address};
  unsigned type = 0;
  unsigned managed = 0;
  std::array<void*, 4> values{&type, &managed, &target.allocation.address,
                              &target.allocation.bytes};
  if (pointerAttributes(names.size(), names.data(), values.data(), address) != CUDA_SUCCESS ||
      type == 0)
    return {address, {}, wire::Memory::Pageable, isReadable(address)};
  target.kind = type == CU_MEMORYTYPE_HOST ? wire::Memory::Pinned : wire::Memory::Device;
  if (managed != 0) target.kind = wire::Memory::Managed;
  return target;
}

}  // namespace kernelpad_tracer

#pragma once

#include <cupti.h>

#include "resources/tracer/outlet.h"

namespace kernelpad_tracer {

/// The driver's functions and CUPTI's, which the tracer is not linked with.
struct Libraries {
  /// Returns why it cannot, or nothing.
  std::string load();

  /// Null before CUDA 12.4.
  CUresult (*kernelParameter)(CUfunction, size_t, size_t*, size_t*) = nullptr;
  CUresult (*functionParameter)(CUfunction, size_t, size_t*, size_t*) = nullptr;
  CUresult (*functionOfKernel)(CUfunction*, CUfunction) = nullptr;
  CUresult (*moduleOfFunction)(CUmodule*, CUfunction) = nullptr;
  decltype(&cuModuleGetGlobal) variableOfModule = nullptr;
  decltype(&cuFuncGetAttribute) functionAttribute = nullptr;
  decltype(&cuPointerGetAttributes) pointerAttributes = nullptr;
  decltype(&cuCtxGetCurrent) currentContext = nullptr;
  CUresult (*waitForContext)() = nullptr;
  decltype(&cuMemsetD8) fill = nullptr;
  decltype(&cuStreamIsCapturing) isCapturing = nullptr;
  decltype(&cuMemcpy) copy = nullptr;
  decltype(&cuGetErrorString) errorWords = nullptr;

  decltype(&cuptiSubscribe) subscribe = nullptr;
  decltype(&cuptiEnableCallback) enableCallback = nullptr;
  decltype(&cuptiGetCallbackName) callbackName = nullptr;
  decltype(&cuptiGetResultString) resultName = nullptr;
  decltype(&cuptiGetTimestamp) timestamp = nullptr;
  decltype(&cuptiGetStreamIdEx) streamId = nullptr;
  decltype(&cuptiActivityRegisterCallbacks) registerBuffers = nullptr;
  decltype(&cuptiActivitySetAttribute) setActivityAttribute = nullptr;
  decltype(&cuptiActivityEnable) enableActivity = nullptr;
  decltype(&cuptiActivityDisable) disableActivity = nullptr;
  decltype(&cuptiActivityFlushAll) flushActivity = nullptr;
  decltype(&cuptiActivityGetNextRecord) nextRecord = nullptr;

  /// Whether the call succeeded. If not, the worker is told.
  bool accepts(CUptiResult result) const;
  Size now() const;
  /// A launch names its kernel by either kind of handle.
  CUfunction functionOf(CUfunction handle) const;
  records::Target targetOf(Address address) const;
};

inline Libraries& libraries() { return lasting<Libraries>(); }

}  // namespace kernelpad_tracer

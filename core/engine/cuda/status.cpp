#include "core/engine/cuda/status.h"

#include <algorithm>
#include <span>

namespace kernelpad::cuda {
namespace {

// Numbers rather than enumerators, which depend on the headers that the build happens to use.
struct KnownCode {
  int code;
  const char* name;
  const char* meaning;
};

// The driver describes its own codes. These are the ones to be met while it cannot: a stub, a
// driver that did not start, or one too old to know the code.
constexpr KnownCode kDriverCodes[] = {
    {1, "CUDA_ERROR_INVALID_VALUE", "an argument is out of range"},
    {2, "CUDA_ERROR_OUT_OF_MEMORY", "the GPU is out of memory"},
    {3, "CUDA_ERROR_NOT_INITIALIZED", "the driver did not start"},
    {34, "CUDA_ERROR_STUB_LIBRARY", "this is the toolkit's stub, which is only for linking"},
    {46, "CUDA_ERROR_DEVICE_UNAVAILABLE", "the GPU is busy or reserved"},
    {100, "CUDA_ERROR_NO_DEVICE", "no CUDA GPU is visible"},
    {222, "CUDA_ERROR_UNSUPPORTED_PTX_VERSION", "the PTX is newer than the driver"},
    {225, "CUDA_ERROR_UNSUPPORTED_DEVSIDE_SYNC",
     "device code calls cudaDeviceSynchronize(), which CUDA 12 removed; end the kernel there, and "
     "put what follows in a second one"},
    {803, "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH",
     "the library and the kernel module differ in version"},
    {999, "CUDA_ERROR_UNKNOWN", "the driver met an internal error"},
};

// NVRTC gives only names.
constexpr KnownCode kNvrtcCodes[] = {
    {1, "NVRTC_ERROR_OUT_OF_MEMORY", "the compiler ran out of memory"},
    {2, "NVRTC_ERROR_PROGRAM_CREATION_FAILURE", "the compiler could not take the source"},
    {3, "NVRTC_ERROR_INVALID_INPUT", "the compiler refused its input"},
    {4, "NVRTC_ERROR_INVALID_PROGRAM", "the compiler does not know this program"},
    {5, "NVRTC_ERROR_INVALID_OPTION", "the compiler does not know an option or the target"},
    {6, "NVRTC_ERROR_COMPILATION", "the source did not compile"},
    {7, "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE",
     "the compiler could not load its builtins library"},
    {8, "NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION", "a name was added too late"},
    {9, "NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION", "a name was asked for too early"},
    {10, "NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID", "a name is not that of a kernel or a variable"},
    {11, "NVRTC_ERROR_INTERNAL_ERROR", "the compiler met an internal error"},
    {12, "NVRTC_ERROR_TIME_FILE_WRITE_FAILED", "the compiler could not write its timings"},
    {13, "NVRTC_ERROR_NO_PCH_CREATE_ATTEMPTED", "no precompiled header was attempted"},
    {14, "NVRTC_ERROR_PCH_CREATE_HEAP_EXHAUSTED", "a precompiled header outgrew its heap"},
    {15, "NVRTC_ERROR_PCH_CREATE", "a precompiled header could not be made"},
    {16, "NVRTC_ERROR_CANCELLED", "the compile was cancelled"},
    {17, "NVRTC_ERROR_TIME_TRACE_FILE_WRITE_FAILED", "the compiler could not write its trace"},
    {50, "a stub's answer", "this is the toolkit's stub, which is only for linking"},
};

constexpr KnownCode kCuptiCodes[] = {
    {15, "CUPTI_ERROR_NOT_INITIALIZED", "the profiler could not attach to the driver"},
    {27, "CUPTI_ERROR_NOT_SUPPORTED", "the profiler does not support this GPU or driver"},
    {35, "CUPTI_ERROR_INSUFFICIENT_PRIVILEGES", "profiling needs more privileges here"},
    {39, "CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED", "another profiler is attached"},
};

// NVML gives only meanings.
constexpr KnownCode kNvmlCodes[] = {
    {1, "NVML_ERROR_UNINITIALIZED", "the library has not been started"},
    {2, "NVML_ERROR_INVALID_ARGUMENT", "an argument is out of range"},
    {3, "NVML_ERROR_NOT_SUPPORTED", "this GPU does not report it"},
    {4, "NVML_ERROR_NO_PERMISSION", "this user may not ask"},
    {6, "NVML_ERROR_NOT_FOUND", "there is no such thing"},
    {7, "NVML_ERROR_INSUFFICIENT_SIZE", "the answer did not fit"},
    {8, "NVML_ERROR_INSUFFICIENT_POWER", "a power cable is not attached"},
    {9, "NVML_ERROR_DRIVER_NOT_LOADED", "the driver is not loaded"},
    {10, "NVML_ERROR_TIMEOUT", "the driver took too long"},
    {13, "NVML_ERROR_FUNCTION_NOT_FOUND", "this driver does not have the call"},
    {15, "NVML_ERROR_GPU_IS_LOST", "the GPU has fallen off the bus"},
    {16, "NVML_ERROR_RESET_REQUIRED", "the GPU needs a reset"},
    {17, "NVML_ERROR_OPERATING_SYSTEM", "the operating system blocks the GPU"},
    {18, "NVML_ERROR_LIB_RM_VERSION_MISMATCH",
     "the library and the kernel module differ in version"},
    {999, "NVML_ERROR_UNKNOWN", "the driver met an internal error"},
};

Status describe(Status said, std::span<const KnownCode> known) {
  const auto found = std::ranges::find(known, said.code, &KnownCode::code);
  if (found != known.end()) {
    said.name = found->name;
    if (said.meaning.isEmpty()) said.meaning = found->meaning;
  }
  // Asked for a code that they do not know, NVRTC and CUPTI answer with a phrase.
  if (said.name.contains("unknown")) said.name.clear();
  return said;
}

}  // namespace

QString Status::text() const {
  const QString label =
      name.isEmpty() ? QString("code %1").arg(code) : name + ", " + QString::number(code);
  return QString("%1 (%2: %3)")
      .arg(meaning.isEmpty() ? "an error that Kernelpad has no words for" : meaning, library,
           label);
}

Status driverStatus(int code, const char* name, const char* meaning) {
  // The driver's own words for this one do not say what to do.
  constexpr int kDeviceSideSync = 225;
  return describe({"CUDA driver", code, name, code == kDeviceSideSync ? nullptr : meaning},
                  kDriverCodes);
}

Status nvrtcStatus(int code, const char* name) {
  return describe({"NVRTC", code, name}, kNvrtcCodes);
}

Status cuptiStatus(int code, const char* name) {
  return describe({"CUPTI", code, name}, kCuptiCodes);
}

Status nvmlStatus(int code, const char* meaning) {
  return describe({"NVML", code, {}, meaning}, kNvmlCodes);
}

bool endsTheContext(int code) {
  constexpr int kCodes[] = {214, 220, 226, 700, 702, 710, 714, 715,
                            716, 717, 718, 719, 721, 810, 911};
  return std::ranges::find(kCodes, code) != std::end(kCodes);
}

}  // namespace kernelpad::cuda

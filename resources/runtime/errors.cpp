// Errors, under the runtime's own names and in its own words.

#include "connection.h"

namespace kernelpad_runtime {
namespace {

struct ErrorText {
  cudaError_t code;
  const char* name;
  const char* words;
};

/// Those that this runtime gives, and others that programs often name.
#define CODE(name) name, #name
constexpr ErrorText kErrorTexts[] = {
    {CODE(cudaSuccess), "no error"},
    {CODE(cudaErrorInvalidValue), "invalid argument"},
    {CODE(cudaErrorMemoryAllocation), "out of memory"},
    {CODE(cudaErrorInitializationError), "initialization error"},
    {CODE(cudaErrorCudartUnloading), "driver shutting down"},
    {CODE(cudaErrorInvalidConfiguration), "invalid configuration argument"},
    {CODE(cudaErrorInvalidPitchValue), "invalid pitch argument"},
    {CODE(cudaErrorInvalidSymbol), "invalid device symbol"},
    {CODE(cudaErrorInvalidDevicePointer), "invalid device pointer"},
    {CODE(cudaErrorInvalidChannelDescriptor), "invalid channel descriptor"},
    {CODE(cudaErrorInvalidMemcpyDirection), "invalid copy direction for memcpy"},
    {CODE(cudaErrorInvalidFilterSetting), "linear filtering not supported for non-float type"},
    {CODE(cudaErrorInvalidNormSetting), "read as normalized float not supported for data type"},
    {CODE(cudaErrorInsufficientDriver),
     "CUDA driver version is insufficient for CUDA runtime version"},
    {CODE(cudaErrorDevicesUnavailable), "CUDA-capable device(s) is/are busy or unavailable"},
    {CODE(cudaErrorMissingConfiguration), "__global__ function call is not configured"},
    {CODE(cudaErrorInvalidDeviceFunction), "invalid device function"},
    {CODE(cudaErrorNoDevice), "no CUDA-capable device is detected"},
    {CODE(cudaErrorInvalidDevice), "invalid device ordinal"},
    {CODE(cudaErrorNoKernelImageForDevice),
     "no kernel image is available for execution on the device"},
    {CODE(cudaErrorInvalidResourceHandle), "invalid resource handle"},
    {CODE(cudaErrorIllegalState), "the operation cannot be performed in the present state"},
    {CODE(cudaErrorSymbolNotFound), "named symbol not found"},
    {CODE(cudaErrorNotReady), "device not ready"},
    {CODE(cudaErrorIllegalAddress), "an illegal memory access was encountered"},
    {CODE(cudaErrorLaunchOutOfResources), "too many resources requested for launch"},
    {CODE(cudaErrorLaunchTimeout), "the launch timed out and was terminated"},
    {CODE(cudaErrorPeerAccessAlreadyEnabled), "peer access is already enabled"},
    {CODE(cudaErrorPeerAccessNotEnabled), "peer access has not been enabled"},
    {CODE(cudaErrorAssert), "device-side assert triggered"},
    {CODE(cudaErrorHostMemoryAlreadyRegistered),
     "part or all of the requested memory range is already mapped"},
    {CODE(cudaErrorHostMemoryNotRegistered),
     "pointer does not correspond to a registered memory region"},
    {CODE(cudaErrorIllegalInstruction), "an illegal instruction was encountered"},
    {CODE(cudaErrorMisalignedAddress), "misaligned address"},
    {CODE(cudaErrorLaunchFailure), "unspecified launch failure"},
    {CODE(cudaErrorCooperativeLaunchTooLarge), "too many blocks in cooperative launch"},
    {CODE(cudaErrorNotPermitted), "operation not permitted"},
    {CODE(cudaErrorNotSupported), "operation not supported"},
    {CODE(cudaErrorStreamCaptureUnsupported), "operation not permitted when stream is capturing"},
    {CODE(cudaErrorStreamCaptureInvalidated),
     "operation failed due to a previous error during capture"},
    {CODE(cudaErrorStreamCaptureImplicit),
     "operation would make the legacy stream depend on a capturing blocking stream"},
    {CODE(cudaErrorGraphExecUpdateFailure),
     "the graph update was not performed because it included changes which violated constraints "
     "specific to instantiated graph update"},
    {CODE(cudaErrorInvalidClusterSize),
     "a kernel launch error has occurred due to cluster misconfiguration"},
    {CODE(cudaErrorUnknown), "unknown error"},
};
#undef CODE

ErrorText textOf(cudaError_t code) {
  for (const ErrorText& text : kErrorTexts)
    if (text.code == code) return text;
  return {code, "unrecognized error code", "unrecognized error code"};
}

}  // namespace

extern "C" {

const char* cudaGetErrorName(cudaError_t error) { return textOf(error).name; }

const char* cudaGetErrorString(cudaError_t error) { return textOf(error).words; }

cudaError_t cudaGetLastError() { return lastError(true); }

cudaError_t cudaPeekAtLastError() { return lastError(false); }
}

}  // namespace kernelpad_runtime

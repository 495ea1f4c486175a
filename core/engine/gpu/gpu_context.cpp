#include "core/engine/gpu/gpu_context.h"

#include "core/base/units.h"

namespace kernelpad {
namespace {

constexpr qint64 kDriverStackBytes = 1024;

Fault faultFor(const cuda::Status& status) {
  const auto said = [&](Fault::Kind kind, const QString& plain) {
    return Fault{kind, plain + ": " + status.text() + '.'};
  };
  switch (status.code) {
    case CUDA_ERROR_ILLEGAL_ADDRESS:
      return said(Fault::Kind::OutOfBounds, "A thread read or wrote outside its memory");
    case CUDA_ERROR_MISALIGNED_ADDRESS:
      return said(Fault::Kind::Misaligned,
                  "A thread used an address that is not a multiple of the access's size");
    case CUDA_ERROR_ASSERT:
      return said(Fault::Kind::Assert, "An assert failed");
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
      return said(Fault::Kind::Launch, "The block needs more registers or memory than the GPU has");
    case CUDA_ERROR_INVALID_CLUSTER_SIZE:
      return said(Fault::Kind::Launch, "This GPU cannot hold a cluster of so many such blocks");
    case CUDA_ERROR_LAUNCH_TIMEOUT: {
      Fault fault =
          said(Fault::Kind::Other, "This GPU drives a display, and its watchdog ended the kernel");
      fault.timeout = true;
      return fault;
    }
    default:
      return said(Fault::Kind::Other, "The GPU reported an error");
  }
}

}  // namespace

Result<GpuContext> GpuContext::open(const cuda::Driver& driver, const DeviceInfo& device) {
  CUdevice handle = 0;
  CUcontext context = nullptr;
  int code = driver.deviceGet(&handle, device.id.toInt());
  if (code == CUDA_SUCCESS) code = driver.primaryCtxRetain(&context, handle);
  if (code == CUDA_SUCCESS) code = driver.ctxSetCurrent(context);
  if (code == CUDA_SUCCESS)
    code = driver.ctxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, kPrintfBufferBytes);
  if (code != CUDA_SUCCESS) {
    return machineProblem("The GPU could not be opened: " + driver.status(code).text() + '.',
                          "Another program may hold its memory, or have it to itself.");
  }
  return GpuContext(driver, context, device);
}

Attempt<void> GpuContext::limitStack(qint64 bytes) {
  const int code = api_.ctxSetLimit(CU_LIMIT_STACK_SIZE,
                                    static_cast<size_t>(bytes > 0 ? bytes : kDriverStackBytes));
  if (bytes > 0 && (code == CUDA_ERROR_OUT_OF_MEMORY || code == CUDA_ERROR_INVALID_VALUE)) {
    return fault(Fault::Kind::Launch,
                 QString("The GPU cannot set aside a stack of %1 for each thread that it can hold. "
                         "Ask for less on the stack line.")
                     .arg(units::bytes(bytes)));
  }
  KERNELPAD_TRY(check(code));
  stackBytes_ = bytes;
  return {};
}

Attempt<void> GpuContext::check(int code) {
  if (code == CUDA_SUCCESS) return {};
  // A code from a newer driver may be fatal too, which only asking again shows.
  if (usable_) usable_ = !cuda::endsTheContext(code) && api_.ctxSynchronize() == CUDA_SUCCESS;
  return tl::unexpected(faultFor(api_.status(code)));
}

}  // namespace kernelpad

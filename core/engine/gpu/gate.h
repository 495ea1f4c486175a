#pragma once

#include "core/engine/device/device.h"
#include "core/engine/gpu/gpu_context.h"

namespace kernelpad {

/// Keeps the GPU from starting on some work until all of it is queued.
class Gate {
 public:
  /// It keeps a reference to the context.
  explicit Gate(GpuContext& context) : context_(context) {}
  ~Gate();
  Q_DISABLE_COPY_MOVE(Gate)

  /// `support` has Kernelpad's own kernels. Those that `enqueue` launches must be loaded already,
  /// because loading waits for the GPU.
  Attempt<void> holdFor(Module& support, const std::function<Attempt<void>()>& enqueue);

 private:
  Attempt<void> prepare();

  GpuContext& context_;
  /// Owned host memory that the gate kernel watches, and its address on the GPU.
  unsigned* opened_ = nullptr;
  CUdeviceptr openedOnDevice_ = 0;
};

}  // namespace kernelpad

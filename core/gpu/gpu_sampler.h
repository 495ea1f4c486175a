#pragma once

#include "core/cuda/cupti.h"
#include "core/gpu/gpu_memory.h"
#include "core/run/sampler.h"

namespace kernelpad {

/// Times launches by CUPTI's records of each kernel, or else by events queued behind a gate kernel.
class GpuSampler final : public Sampler {
 public:
  /// It keeps references to all three.
  GpuSampler(GpuContext& context, GpuMemory& memory, const DeviceInfo& device);
  ~GpuSampler() override;
  Q_DISABLE_COPY_MOVE(GpuSampler)

  Attempt<Timing> sample(const Trial& trial, int count) override;

 private:
  /// Queues all that comes before a sample's timed span. The result is how many kernels that is.
  Attempt<size_t> enqueuePreamble(const Trial& trial);
  Attempt<void> prepareFlush();
  Attempt<void> prepareGate();
  /// Empty if CUPTI cannot measure here, and `cuptiFailure_` then says why.
  Attempt<QList<double>> sampleWithCupti(const Trial& trial, int count);
  Attempt<QList<double>> sampleWithEvents(const Trial& trial, int count);

  GpuContext& context_;
  GpuMemory& memory_;
  const DeviceInfo& device_;

  std::optional<cuda::Cupti> cupti_;
  QString cuptiFailure_;
  std::unique_ptr<Allocation> flushBuffer_;
  /// Owned: a start and a stop for each sample of a batch.
  std::vector<CUevent> events_;
  /// Owned host memory that the gate kernel watches, and its address on the GPU.
  unsigned* gate_ = nullptr;
  CUdeviceptr gateOnDevice_ = 0;
};

}  // namespace kernelpad

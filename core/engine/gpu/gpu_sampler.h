#pragma once

#include <deque>

#include "core/engine/cuda/cupti.h"
#include "core/engine/device/sampler.h"
#include "core/engine/gpu/gate.h"
#include "core/engine/gpu/gpu_memory.h"
#include "core/engine/gpu/timed_work.h"

namespace kernelpad {

/// Times a launch by CUPTI's record of it, or launches by events queued behind a gate kernel.
class GpuSampler final : public Sampler {
 public:
  /// It keeps references to all four.
  GpuSampler(GpuContext& context, GpuMemory& memory, Gate& gate, const DeviceInfo& device);
  ~GpuSampler() override;
  Q_DISABLE_COPY_MOVE(GpuSampler)

  Attempt<Timing> sample(const Trial& trial, int count) override;
  Attempt<double> runBackToBack(const Workload& workload, int count) override;
  /// Does what comes before a sample's timed span, and waits for it.
  Attempt<void> prepare(const Trial& trial);
  /// The process's one CUPTI, which is sought when it is first needed.
  const std::optional<cuda::Cupti>& cupti();

 private:
  /// The pointer lasts until the next call.
  Attempt<const TimedWork*> workFor(const Workload& workload);
  /// What comes before each sample's timed span.
  std::vector<GpuCommand> preambleOf(const Trial& trial, const TimedWork& work) const;
  Attempt<void> prepareFlush();
  Attempt<void> prepareEvents(qsizetype spans);
  Attempt<Timing> sampleCalls(const Trial& trial, const TimedWork& work, int count, Timing timing);
  /// Empty if CUPTI cannot measure here, and `cuptiFailure_` then says why.
  Attempt<QList<double>> sampleWithCupti(const Trial& trial, const TimedWork& work, int count);
  Attempt<QList<double>> sampleWithEvents(const Trial& trial, const TimedWork& work, int count);

  GpuContext& context_;
  GpuMemory& memory_;
  Gate& gate_;
  const DeviceInfo& device_;

  std::optional<cuda::Cupti> cupti_;
  QString cuptiFailure_;
  std::unique_ptr<Allocation> flushBuffer_;
  /// Owned: a start and a stop for each span of a batch.
  std::vector<CUevent> events_;
  /// The newest last. There are two, for the sides of a comparison.
  std::deque<TimedWork> works_;
};

}  // namespace kernelpad

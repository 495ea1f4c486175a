#pragma once

#include "core/engine/cuda/counter_session.h"
#include "core/engine/device/counter_reader.h"
#include "core/engine/gpu/gpu_sampler.h"

namespace kernelpad {

/// Reads counters through CUPTI, with the buffers and caches as they are for a timed launch.
class GpuCounterReader final : public CounterReader {
 public:
  /// It keeps references to all three.
  GpuCounterReader(GpuContext& context, GpuSampler& sampler, const DeviceInfo& device)
      : context_(context), sampler_(sampler), device_(device) {}

  Result<qint64> open() override;
  Result<QList<Counts>> totals(const Trial& trial, const std::function<bool()>& goesOn) override;
  Result<QList<InstructionReadings>> instructions(const Trial& trial) override;
  Result<QList<InstructionReadings>> stalls(const std::function<Attempt<Trial>()>& load,
                                            double microseconds) override;

 private:
  Result<void> prepare(const Trial& trial);
  Result<void> launch(const Trial& trial);
  /// A warm cache holds what the run before left.
  Result<void> warmUp(const Trial& trial);

  GpuContext& context_;
  GpuSampler& sampler_;
  const DeviceInfo& device_;
  Result<cuda::CounterSession> session_ = machineProblem("The counters are not open.");
};

/// Why this process could not read any GPU's counters, as far as that shows without a context.
std::optional<Problem> whyNoCounters(const std::optional<cuda::Cupti>& cupti);

}  // namespace kernelpad

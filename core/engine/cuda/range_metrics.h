#pragma once

#include <QByteArray>

#include <vector>

#include "core/engine/cuda/profiling.h"
#include "core/model/counts.h"

struct CUpti_Profiler_Host_Object;

namespace kernelpad::cuda {

/// The totals that Kernelpad reads from one model of chip, under NVIDIA's names. It needs no GPU.
class RangeMetrics {
 public:
  /// `chip` is such as "GH100". Metrics that it lacks are left out.
  static Result<RangeMetrics> of(const ProfilingCalls& call, const QByteArray& chip);

  const std::vector<const char*>& names() const { return names_; }
  /// What tells the hardware which counters to gather in each pass.
  const QByteArray& configuration() const { return configuration_; }
  /// How many times a kernel must run to gather them all.
  qint64 passes() const { return passes_; }
  /// Those of Kernelpad's that the chip cannot measure.
  const QList<Counter>& missing() const { return missing_; }

  /// Of one launch. A figure that CUPTI could not work out is absent.
  Result<Counts> evaluate(const QByteArray& counterData, size_t launch) const;

 private:
  explicit RangeMetrics(ProfilingCalls call) : call_(std::move(call)) {}

  Result<void> chooseNames();
  Result<void> configure();

  ProfilingCalls call_;
  std::shared_ptr<CUpti_Profiler_Host_Object> host_;
  /// Side by side. The names are literals.
  QList<Counter> ids_;
  std::vector<const char*> names_;
  QList<Counter> missing_;
  QByteArray configuration_;
  qint64 passes_ = 0;
};

}  // namespace kernelpad::cuda

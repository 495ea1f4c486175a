#pragma once

#include <cuda.h>

#include <QHash>

#include "core/engine/cuda/cupti.h"
#include "core/engine/cuda/range_metrics.h"
#include "core/model/readings.h"

namespace kernelpad::cuda {

/// Work that can be done again and again, each time from the same start.
struct Replay {
  /// Puts the buffers and caches as they should be. Its kernels are not measured.
  GpuWork prepare;
  GpuWork launch;
};

/// Reads the counters of one GPU, in the current context. It holds them only during a call, since
/// that locks other tools out and lengthens kernels. A process has one at most.
class CounterSession {
 public:
  static Result<CounterSession> open(const Cupti& cupti, CUcontext context, int ordinal);

  /// How many times totals() replays the work.
  qint64 passes() const { return metrics_.passes(); }

  /// Throughputs, hit rates and traffic, for each of the `kernels` that the work launches.
  Result<QList<Counts>> totals(const Replay& replay, qsizetype kernels) const;
  /// Executions, lanes, sectors and wavefronts. The kernels run up to 200 times slower.
  Result<QList<InstructionReadings>> instructions(const Replay& replay);
  /// Samples each SM once in 2^`periodBits` cycles. It sees only modules that `prepare` loads.
  /// Those must never be unloaded, or CUPTI gives them the samples of later code at their
  /// addresses.
  /// The list is empty if no warp was sampled.
  Result<QList<InstructionReadings>> stalls(const Replay& replay,

                                            int periodBits) const;

 private:
  CounterSession(const Cupti& cupti, CUcontext context, int ordinal, QByteArray chip,
                 RangeMetrics metrics)
      : cupti_(cupti),
        call_(cupti.file()),
        context_(context),
        ordinal_(ordinal),
        chip_(std::move(chip)),
        metrics_(std::move(metrics)) {}

  Result<void> configureInstructions();

  Cupti cupti_;
  ProfilingCalls call_;
  CUcontext context_;
  int ordinal_;
  QByteArray chip_;
  RangeMetrics metrics_;
  /// Places in kSassMetrics, by CUPTI's ids. Empty until they are configured.
  QHash<quint64, size_t> sassMetrics_;
};

/// Kernelpad's SASS metrics by CUPTI's ids, each as its place in a list of them all. It needs no
/// GPU, and fails if the chip lacks one.
Result<QHash<quint64, size_t>> sassMetricsOf(const ProfilingCalls& call, const QByteArray& chip);

}  // namespace kernelpad::cuda

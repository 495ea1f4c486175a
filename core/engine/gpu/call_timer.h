#pragma once

#include <array>

#include "core/engine/cuda/cupti.h"
#include "core/engine/gpu/gate.h"
#include "core/engine/gpu/schedule.h"
#include "core/model/result.h"

namespace kernelpad {

/// Times one workload that has calls, batch after batch. What a function starts is known only from
/// watching it.
class CallTimer {
 public:
  /// It keeps references to all three.
  CallTimer(GpuContext& context, Gate& gate, const Schedule& schedule)
      : context_(context), gate_(gate), schedule_(schedule) {}
  ~CallTimer();
  Q_DISABLE_COPY_MOVE(CallTimer)

  /// Each sample is the time for which the GPU was busy. `timing` gets no samples if CUPTI cannot
  /// measure them, but a reason.
  Attempt<void> sampleWithCupti(const cuda::Cupti& cupti, std::span<const GpuCommand> preamble,
                                int count, Timing& timing);
  /// `support` has Kernelpad's own kernels.
  Attempt<void> sampleWithEvents(Module& support, std::span<const GpuCommand> preamble, int count,
                                 Timing& timing);

 private:
  using Intervals = std::vector<cuda::KernelInterval>;
  /// Kernels, copies and memsets.
  using WorkCounts = std::array<qint64, 3>;
  class Recorder;

  Attempt<void> timeOnHost(std::span<const GpuCommand> preamble);
  Attempt<Intervals> recordOneRun(Recorder& recorder);
  Attempt<void> noteWork(const Intervals& intervals);
  QStringList notesOnWork(const Timing& timing) const;
  Attempt<double> timeCall(Module& support, const Launch& call);
  Attempt<double> timeBetweenEvents(Module* gated, const std::function<Attempt<void>()>& work);

  GpuContext& context_;
  Gate& gate_;
  const Schedule& schedule_;
  /// Its kernels were seen on several streams, and may overlap.
  bool overlaps_ = false;
  /// Of the run that was seen last, and whether any other had others.
  std::optional<WorkCounts> work_;
  bool workVaries_ = false;
  /// The least that a whole run has taken, with no profiler to slow the host.
  std::optional<double> hostMicroseconds_;
  /// A function waits for the GPU, so no gate can hold that up.
  bool waits_ = false;
  /// Owned: the start, the stop, and that which joins all streams.
  std::array<CUevent, 3> events_{};
};

}  // namespace kernelpad

#pragma once

#include "core/engine/gpu/call_timer.h"
#include "core/engine/gpu/schedule.h"

namespace kernelpad {

/// A workload made ready to be run many times: its schedule, and its graph if it asks for one.
class TimedWork {
 public:
  /// It keeps references to the first two.
  TimedWork(GpuContext& context, Gate& gate, Workload workload)
      : context_(context),
        workload_(std::move(workload)),
        schedule_(Schedule::of(workload_.launches())),
        callTimer_(std::make_unique<CallTimer>(context, gate, schedule_)) {}
  ~TimedWork();
  Q_DISABLE_COPY_MOVE(TimedWork)

  /// Call it once, before the others.
  Attempt<void> prepare();

  /// True of the workload that it was made from, and of copies of that.
  bool isFor(const Workload& workload) const {
    return workload.steps.isSharedWith(workload_.steps);
  }
  const Schedule& schedule() const { return schedule_; }
  /// Of a workload with calls. It remembers what it has seen of them.
  CallTimer& callTimer() const { return *callTimer_; }

  /// The driver queues about a thousand launches, and then makes the host wait. So a longer
  /// sequence comes in parts, each of which can stand behind a gate.
  qsizetype parts() const;
  Attempt<void> enqueuePart(qsizetype part) const;
  Attempt<void> enqueueWhole() const;

 private:
  GpuContext& context_;
  Workload workload_;
  Schedule schedule_;
  std::unique_ptr<CallTimer> callTimer_;
  /// Owned, and null unless the workload is a graph.
  CUgraphExec graph_ = nullptr;
};

}  // namespace kernelpad

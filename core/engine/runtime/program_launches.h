#pragma once

#include "core/engine/runtime/failed_launches.h"
#include "core/engine/runtime/kernel_faults.h"
#include "core/engine/runtime/program_kernels.h"
#include "core/engine/runtime/program_views.h"
#include "core/engine/runtime/repeated_launches.h"
#include "core/engine/runtime/time_budget.h"

namespace kernelpad::runtime {

/// The parts of the stand-in that launches work with.
struct RuntimeParts {
  ProgramLink& link;
  ProgramLog& log;
  ProgramMemory& memory;
  ProgramKernels& kernels;
  ProgramViews& views;
  StreamOrder& order;
  UnfinishedWrites& unfinished;
  TimeBudget& budget;
};

/// Hears of a launch that is about to run, with its kernel's name and file. If it gives false, the
/// program is ended.
using LaunchListener = std::function<bool(const Launch&, const QString& name, const QString& file)>;

/// Checks a program's launches, and runs them in the simulator.
class ProgramLaunches {
 public:
  /// `onProgress` is called a few times a second during a launch.
  ProgramLaunches(const ProgramRun& run, const RuntimeParts& parts,
                  std::function<void()> onProgress);

  /// The error is that of a launch which a GPU would not start.
  wire::Error launch(const Caller& caller, const wire::Launch& request,
                     const QByteArray& arguments);
  /// Launches may use these besides the program's own.
  void lendViews(const QList<const View*>& views) { lentViews_ = views; }
  void tellOfLaunches(LaunchListener listener) { listener_ = std::move(listener); }
  /// The program has asked for the last error.
  void markChecked() { failed_.markChecked(); }
  /// What the host finds when it next waits for the device.
  wire::Error failure() const { return failure_; }
  void reset() { failure_ = wire::Error::None; }
  /// Hands over what kernels have printed, as CUDA does when the host waits.
  void flushOutput();
  /// When the program has ended by itself.
  void reportWhatWasMissed();

 private:
  using Regions = RepeatedLaunches::Regions;

  wire::Error refuse(const Caller& caller, const wire::Launch& request, const Launch& launch,
                     const ProgramKernel& kernel);
  void simulate(const FaultedLaunch& launch, const ProgramKernel& kernel, QByteArray identity,
                bool captures);
  sim::GridOutcome runInTime(const FaultedLaunch& launch, const sim::Plan& plan);
  /// Marks the bytes that other streams may still be writing, so that the simulator reports their
  /// use.
  std::vector<DeviceSpan> hideUnordered(const Regions& read, wire::Size stream);
  void keepOutput(const Caller& caller, const QByteArray& output);
  void noteWrites(const Caller& caller, const std::vector<DeviceSpan>& written,
                  StreamOrder::Ticket ticket, bool talksToHost);

  const ProgramRun& run_;
  RuntimeParts parts_;
  std::function<void()> onProgress_;
  LaunchListener listener_;
  sim::HostThreads hostThreads_;
  RepeatedLaunches repeated_;
  QList<const View*> lentViews_;
  /// By kernel, with and without its namespaces and template arguments.
  QHash<QString, qint64> counts_;
  qint64 chosenCount_ = 0;
  /// What the program allows its kernels' malloc.
  wire::Size heapBytes_ = 0;
  wire::Error failure_ = wire::Error::None;
  FailedLaunches failed_{parts_.log};
  QByteArray output_;
  std::optional<Caller> firstPrinter_;
};

}  // namespace kernelpad::runtime

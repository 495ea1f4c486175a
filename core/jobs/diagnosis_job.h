#pragma once

#include "core/jobs/device_lease.h"
#include "core/report/run_report.h"

namespace kernelpad {

/// Finds out why the variants of a finished run take as long as they do. It reads a GPU's counters.
/// Where it may not, and for a simulated run, the simulator's counts serve.
class DiagnosisJob {
 public:
  /// Hears the run again each time that a variant's `diagnosis` has grown. The last time is marked
  /// `finished`, and may come before start() returns.
  using Listener = std::function<void(const RunResult& run, bool finished)>;

  /// It keeps the reference.
  explicit DiagnosisJob(DeviceLease& lease);
  ~DiagnosisJob();
  Q_DISABLE_COPY_MOVE(DiagnosisJob)

  /// Whether the run has finished, and has a variant that can have a diagnosis and lacks a whole
  /// one.
  static bool isDue(const RunResult& run);

  /// Replaces the work in progress. The report must have a run, with the compilation that it came
  /// from. The variant named `first` does not wait for the others.
  void start(const RunReport& report, const QString& first, Listener listener);
  /// The listener hears no more, and the counters are released.
  void cancel();
  bool running() const;

 private:
  class Work;
  struct Helpers;

  DeviceLease& lease_;
  /// The workers beside the device's own.
  std::unique_ptr<Helpers> helpers_;
  /// Answers hold it weakly, and so know if it was cancelled.
  std::shared_ptr<Work> work_;
};

}  // namespace kernelpad

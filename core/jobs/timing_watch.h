#pragma once

#include <QElapsedTimer>

#include "core/jobs/load_watch.h"

namespace kernelpad {

/// Finds out whether a GPU was throttled or busy with another process while a run was timed. NVML
/// is read in a worker of its own, so a run goes on whatever becomes of that.
class TimingWatch {
 public:
  TimingWatch();

  /// When a run is near. It also notes whether the GPU is busy while Kernelpad is not.
  void prepare(const DeviceInfo& gpu);
  /// A variant is being timed now. Only the cheap readings are taken.
  void sampleThrottling(const QString& variant);
  /// Takes each update of a run, and adds NVML's readings to its sustained figures.
  void followLoad(RunUpdate& update) { load_.follow(useless_ ? QString() : uuid_, update); }
  /// Calls `done` when the conditions are known, or after a short wait for them. `ownPid` is the
  /// device worker's.
  void conclude(qint64 ownPid, std::function<void()> done);
  /// Another of Kernelpad's workers may have had the GPU before prepare(), so only what NVML says
  /// of each process counts.
  void distrustUtilisation() { utilisationWithoutUs_.reset(); }
  /// The GPU has just had work from Kernelpad, which must not be taken for another process's.
  void noteOwnWork();
  /// Drops what was asked for the last run.
  void reset();
  void release();

  TimingConditions conditionsOf(const QString& variant) const;

 private:
  void askLast(qint64 ownPid);
  void finish();
  std::optional<bool> isShared(const GpuSample& gpu, qint64 ownPid) const;

  MonitorClient monitor_;
  LoadWatch load_{monitor_};
  QString uuid_;
  /// NVML has failed, and is not asked again until release().
  bool useless_ = false;
  /// Since Kernelpad last gave the GPU work.
  QElapsedTimer sinceOwnWork_;
  std::optional<double> utilisationWithoutUs_;
  QHash<QString, quint32> throttling_;
  std::optional<bool> shared_;
  /// Rises with each run, so that a late answer is known.
  int run_ = 0;
  std::function<void()> done_;
  QTimer patience_;
};

}  // namespace kernelpad

#pragma once

#include <QDateTime>
#include <QSet>

#include "core/ipc/compile_client.h"
#include "core/jobs/device_client.h"

namespace kernelpad {

/// For the target that has the GPU's fastest instructions, or else for its plain one.
void compileCeilingKernels(CompileClient& compiler, const DeviceInfo& gpu,
                           const std::function<void(const Compilation&)>& done);

/// Knows each card's ceilings. It measures them in workers of its own, when asked or the first time
/// that a run needs them, and stores them for the card unless another process was at work on it.
class CeilingsJob : public QObject {
  Q_OBJECT

 public:
  /// Called with the figures so far, and last with the whole, which has its date, or a problem.
  using Listener = std::function<void(const Result<Ceilings>&)>;

  CeilingsJob();

  std::optional<Ceilings> of(const DeviceInfo& gpu) const;
  /// A sentence on why the card's last measuring was dropped, or empty.
  QString whyDropped(const DeviceInfo& gpu) const;
  /// The run has work to place on a roofline, and the ceilings for it have yet to be measured or
  /// are put in doubt by it.
  bool isDueFor(const RunResult& run);

  void measure(const DeviceInfo& gpu, Listener listener);
  /// If that is due, and nothing else wants the GPU for a moment.
  void measureWhenIdle(const RunResult& run);
  /// Other work for the GPU would spoil the figures, and they its times.
  void giveWay();
  /// Stops a measurement that was asked for, and leaves one that a run needs.
  void cancel();

  bool busy() const { return listener_ != nullptr; }
  /// Or about to be.
  bool measuring() const { return busy() || idle_.isActive(); }

 signals:
  /// A measurement has started, ended or given way. The listener hears of an end after this.
  void measuringChanged();

 private:
  struct Stored {
    std::optional<Ceilings> ceilings;
    std::optional<QDateTime> spoiltAt;
  };

  const Stored& storedFor(const DeviceInfo& gpu) const;
  void take(const Result<Ceilings>& figures);
  void drop(const QString& sign);
  void finish(const Result<Ceilings>& figures, bool mayRetry = false);

  CompileClient compiler_;
  DeviceClient devices_;
  DeviceInfo gpu_;
  Listener listener_;
  bool asked_ = false;
  QTimer idle_;
  /// By UUID, as last read from the disk.
  mutable QHash<QString, Stored> known_;
  /// Those whose measuring failed, which is not tried again unasked.
  QSet<QString> failed_;
};

}  // namespace kernelpad

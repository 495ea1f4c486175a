#pragma once

#include <QTimer>

#include "core/jobs/ceilings_job.h"

namespace kernelpad::ui {

/// The ceilings of the cards that runs need them for. A card that was never measured is, once it is
/// idle.
class CeilingsKeeper : public QObject {
  Q_OBJECT

 public:
  CeilingsKeeper();

  std::optional<Ceilings> of(const DeviceInfo& gpu) const { return known_.value(gpu.uuid); }
  bool measuring() const { return idle_.isActive() || client_.busy(); }
  /// Call it when a run has ended.
  void provideFor(const RunResult& run);
  /// Other work for the GPU would spoil the figures, and they its times.
  void giveWay();

 signals:
  void changed();

 private:
  QHash<QString, std::optional<Ceilings>> known_;
  /// Those whose measuring failed, which is not tried again unasked.
  QSet<QString> failed_;
  DeviceInfo wanted_;
  QTimer idle_;
  CeilingsJob client_;
};

}  // namespace kernelpad::ui

#pragma once

#include <QTimer>

#include "core/ipc/monitor_client.h"
#include "core/model/result.h"

namespace kernelpad {

/// Reads a GPU's clock, power and throttling while a variant runs back to back.
class LoadWatch {
 public:
  /// It keeps a reference to the monitor, and asks it nothing while another question is open.
  explicit LoadWatch(MonitorClient& monitor);

  /// Takes each update of a run on this GPU, and adds the readings so far to its sustained figures.
  void follow(const QString& uuid, RunUpdate& update);
  /// Drops the readings, and those that are yet to come.
  void reset();

 private:
  void ask();
  void complete(Sustained& sustained) const;

  MonitorClient& monitor_;
  QString uuid_;
  /// It is active while runs are counted.
  QTimer timer_;
  QList<double> megahertz_;
  QList<double> watts_;
  std::optional<quint32> throttling_;
  /// Rises with each reset, so that a late answer is known.
  int span_ = 0;
};

}  // namespace kernelpad

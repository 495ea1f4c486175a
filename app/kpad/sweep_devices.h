#pragma once

#include <deque>

#include "core/jobs/device_client.h"

namespace kernelpad::cli {

/// Finds a sweep's devices on all its machines at once. One that is still in a queue holds up no
/// other: it may be waiting for the very GPU that another has.
class SweepDevices {
 public:
  /// `wanted` is what --device gives, with commas.
  SweepDevices(QStringList machines, QString wanted);

  /// Those of the machines that answer within a few seconds of the first.
  Result<QList<DeviceInfo>> awaitFirst();
  /// Hears of each that comes after those.
  std::function<void(const DeviceInfo&)> onLate;
  /// A sentence for each machine that has given no device so far.
  QStringList leftOut() const;

 private:
  Result<QList<DeviceInfo>> devicesIn(const DriverSurvey& survey) const;
  void takeLate(DriverSurvey& survey) const;

  QStringList machines_;
  QString wanted_;
  std::deque<DeviceClient> clients_;
  QList<std::optional<DriverSurvey>> surveys_;
};

}  // namespace kernelpad::cli

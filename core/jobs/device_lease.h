#pragma once

#include "core/jobs/ceilings_job.h"
#include "core/jobs/device_client.h"

namespace kernelpad {

/// Lets one job at a time use the device, since two would spoil each other's times. Runs share
/// `client()`. A job with workers of its own claims the device, and measuring ceilings gives way to
/// both.
class DeviceLease : public QObject {
  Q_OBJECT

 public:
  DeviceClient& client() { return client_; }
  const DeviceClient& client() const { return client_; }
  CeilingsJob& ceilings() { return ceilings_; }
  const CeilingsJob& ceilings() const { return ceilings_; }

  /// Ends whatever has the device. `sentence` says what has it now, and `stop` must end that work
  /// and release it.
  void claim(const QString& sentence, std::function<void()> stop);
  void release();
  /// Empty while runs may start.
  const QString& claimant() const { return claimant_; }
  /// Questions about buffers would have to wait.
  bool busy() const { return client_.occupied() || !claimant_.isEmpty(); }

  /// Gets a worker ready for a run that is near, unless the device is claimed.
  void prepare(const DeviceInfo& device);
  /// Refuses while other work has the device, which would spoil the figures.
  void measureCeilings(const DeviceInfo& gpu, const CeilingsJob::Listener& listener);
  /// Ends the run or the claimant's work.
  void stop();

 signals:
  void claimantChanged();

 private:
  DeviceClient client_;
  CeilingsJob ceilings_;
  QString claimant_;
  std::function<void()> stopClaimant_;
};

}  // namespace kernelpad

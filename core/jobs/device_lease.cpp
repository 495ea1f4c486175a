#include "core/jobs/device_lease.h"

#include "core/base/logging.h"

namespace kernelpad {

void DeviceLease::claim(const QString& sentence, std::function<void()> stop) {
  qCDebug(logging::job) << sentence;
  this->stop();
  client_.stop();
  ceilings_.giveWay();
  claimant_ = sentence;
  stopClaimant_ = std::move(stop);
  emit claimantChanged();
}

void DeviceLease::release() {
  stopClaimant_ = nullptr;
  if (!std::exchange(claimant_, {}).isEmpty()) emit claimantChanged();
}

void DeviceLease::prepare(const DeviceInfo& device) {
  if (claimant_.isEmpty()) client_.open(device);
}

void DeviceLease::measureCeilings(const DeviceInfo& gpu, const CeilingsJob::Listener& listener) {
  if (busy()) {
    listener(usageProblem("Measuring needs the GPU to itself.",
                          "Wait for the run or the sweep to end, or stop it."));
    return;
  }
  ceilings_.measure(gpu, listener);
}

void DeviceLease::stop() {
  if (client_.running()) client_.stop();
  if (stopClaimant_) std::exchange(stopClaimant_, nullptr)();
}

}  // namespace kernelpad

#include "ui/state/chosen_device.h"

#include "ui/state/hardware.h"

namespace kernelpad::ui {

ChosenDevice::ChosenDevice(Context& context)
    : hardware_(context.get<Hardware>()), workbench_(context.get<Workbench>()) {
  connect(&hardware_, &Hardware::devicesChanged, this, &ChosenDevice::followHardware);
}

void ChosenDevice::followHardware() {
  if (!target_.isEmpty() && !hardware_.targets().contains(target_)) {
    target_.clear();
    emit targetChanged();
  }
  const QList<DeviceInfo> devices = hardware_.devices();
  const auto kept = std::ranges::find(devices, device_.key(), &DeviceInfo::key);
  const bool gone = kept == devices.end();
  auto best = std::ranges::find(devices, chosenKey_, &DeviceInfo::key);
  if (best == devices.end()) best = gone || device_.simulated ? devices.begin() : kept;
  const bool hadOne = !device_.id.isEmpty();
  if (gone && hadOne) emit aboutToLeave();
  const DeviceInfo before = std::exchange(device_, inUse_ && !gone ? *kept : *best);
  const bool moved = before.key() != device_.key() || before.name != device_.name;
  if (moved && hadOne) workbench_.notify("Kernels now run on: " + device_.title() + '.');
  if (moved || before.driverVersion != device_.driverVersion) emit deviceChanged();
}

void ChosenDevice::choose(const QString& key) {
  chosenKey_ = key;
  const QList<DeviceInfo> devices = hardware_.devices();
  const auto chosen = std::ranges::find(devices, key, &DeviceInfo::key);
  if (chosen == devices.end() || key == device_.key()) return;
  emit aboutToLeave();
  device_ = *chosen;
  emit deviceChanged();
  emit chosenByUser();
}

void ChosenDevice::setTarget(const QString& target) {
  target_ = target;
  emit targetChanged();
  emit chosenByUser();
}

}  // namespace kernelpad::ui

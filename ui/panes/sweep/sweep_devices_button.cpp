#include "ui/panes/sweep/sweep_devices_button.h"

#include "core/analysis/sweep.h"
#include "core/base/units.h"

namespace kernelpad::ui {

SweepDevicesButton::SweepDevicesButton(Context& context)
    : hardware_(context.get<Hardware>()), own_(context.get<ChosenDevice>()) {
  setAccessibleName("Devices to sweep on");
  setToolTip("Spread the sweep over more devices of this model");
  connect(this, &QToolButton::clicked, this, [this] {
    listPeers();
    menu_->popup(mapToGlobal(rect().bottomLeft()));
  });
  connect(&hardware_, &Hardware::devicesChanged, this, &SweepDevicesButton::refresh);
  connect(&own_, &ChosenDevice::deviceChanged, this, &SweepDevicesButton::refresh);
  hide();
}

QList<DeviceInfo> SweepDevicesButton::peers() const {
  QList<DeviceInfo> devices = hardware_.devices();
  devices.removeIf([&own = own_.device()](const DeviceInfo& device) {
    return device.key() == own.key() || !isSameModel(device, own);
  });
  return devices;
}

QList<DeviceInfo> SweepDevicesButton::chosen() const {
  QList<DeviceInfo> devices = peers();
  devices.removeIf(
      [this](const DeviceInfo& device) { return !chosenKeys_.contains(device.key()); });
  return QList{own_.device()} + devices;
}

void SweepDevicesButton::listPeers() {
  menu_->clear();
  menu_->addAction("&All of This Model", this, [this] {
    for (const DeviceInfo& device : peers()) chosenKeys_.insert(device.key());
    refresh();
  });
  menu_->addSeparator();
  for (const DeviceInfo& device : QList{own_.device()} + peers()) {
    QAction* action = menu_->addAction(
        QString(device.simulated ? device.title() : device.id + ": " + device.title())
            .replace('&', "&&"));
    action->setCheckable(true);
    action->setEnabled(device.key() != own_.device().key());
    action->setChecked(!action->isEnabled() || chosenKeys_.contains(device.key()));
    connect(action, &QAction::toggled, this, [this, key = device.key()](bool on) {
      if (on) chosenKeys_.insert(key);
      if (!on) chosenKeys_.remove(key);
      refresh();
    });
  }
}

void SweepDevicesButton::refresh() {
  setHidden(peers().isEmpty());
  setText("On " + units::counted(chosen().size(), "device") + "…");
}

}  // namespace kernelpad::ui

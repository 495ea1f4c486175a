#pragma once

#include "core/model/device_info.h"
#include "ui/kit/workbench.h"

namespace kernelpad::ui {

class Hardware;

/// The device that kernels run on, and the target that they are compiled for.
class ChosenDevice : public QObject {
  Q_OBJECT

 public:
  explicit ChosenDevice(Context& context);

  const DeviceInfo& device() const { return device_; }
  /// By its key. Until then, and while that one is away, it is the first GPU of any machine.
  void choose(const QString& key);
  /// Empty if none was chosen. That device may not be there now.
  const QString& chosenKey() const { return chosenKey_; }
  /// While it is in use, a better device that appears does not take its place.
  void setInUse(bool inUse) { inUse_ = inUse; }

  /// Empty for the device's own.
  const QString& target() const { return target_; }
  void setTarget(const QString& target);

 signals:
  /// Work on device() must stop.
  void aboutToLeave();
  void deviceChanged();
  void targetChanged();
  /// Follows either change, if the user made it.
  void chosenByUser();

 private:
  void followHardware();

  Hardware& hardware_;
  Workbench& workbench_;
  DeviceInfo device_;
  QString chosenKey_;
  QString target_;
  bool inUse_ = false;
};

}  // namespace kernelpad::ui

#pragma once

#include <QStringList>

namespace kernelpad {

/// What Linux says of the NVIDIA GPUs' sleep. Asking it wakes nothing, where any call to NVML
/// would. KERNELPAD_PCI_PATH replaces /sys/bus/pci/devices.
class PowerStates {
 public:
  PowerStates();

  /// The address is as in "0000:01:00.0".
  bool isAsleep(const QString& pciAddress) const;
  /// Each is false if there is no GPU.
  bool allAsleep() const;
  /// Whether each sleeps when it is left alone, as a laptop's does.
  bool allCanSleep() const { return gpus_ > 0 && sleepers_.size() == gpus_; }

 private:
  QString folder_;
  qsizetype gpus_ = 0;
  QStringList sleepers_;
};

}  // namespace kernelpad

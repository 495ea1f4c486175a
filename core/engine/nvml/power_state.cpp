#include "core/engine/nvml/power_state.h"

#include <QDir>

#include "core/base/files.h"

namespace kernelpad {
namespace {

QByteArray valueIn(const QString& path) {
  return readFile(path, 64).value_or(QByteArray()).trimmed();
}

}  // namespace

PowerStates::PowerStates()
    : folder_(qEnvironmentVariable("KERNELPAD_PCI_PATH", "/sys/bus/pci/devices")) {
  for (const QString& address : QDir(folder_).entryList(QDir::Dirs | QDir::NoDotAndDotDot)) {
    const QString device = folder_ + '/' + address;
    if (valueIn(device + "/vendor") != "0x10de" || !valueIn(device + "/class").startsWith("0x03"))
      continue;
    ++gpus_;
    // A desktop's driver may allow sleep too, and never come to it.
    if (valueIn(device + "/power/control") == "auto" &&
        valueIn(device + "/power/runtime_suspended_time").toLongLong() > 0)
      sleepers_.append(address);
  }
}

bool PowerStates::isAsleep(const QString& pciAddress) const {
  return sleepers_.contains(pciAddress) &&
         valueIn(folder_ + '/' + pciAddress + "/power/runtime_status").startsWith("suspend");
}

bool PowerStates::allAsleep() const {
  return allCanSleep() && std::ranges::all_of(sleepers_, [this](const QString& address) {
           return isAsleep(address);
         });
}

}  // namespace kernelpad

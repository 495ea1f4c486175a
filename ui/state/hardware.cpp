#include "ui/state/hardware.h"

#include "core/hardware/sim_info.h"
#include "core/hardware/toolchain.h"

namespace kernelpad::ui {

Hardware::Hardware(Context& context)
    : machines_(context.get<MachineRoster>()), job_(context.get<CompileClient>()) {
  connect(&machines_, &MachineRoster::devicesChanged, this, [this] {
    if (!devices_.isEmpty()) listDevices();
  });
}

void Hardware::survey() {
  report_.reset();
  emit surveyStarted();
  emit reportChanged();
  job_.start({}, [this](const Inventory& found) { take(found); });
}

void Hardware::take(const Inventory& found) {
  found_ = found;
  const bool first = !std::exchange(report_, found.report());
  targets_ = found.compilers ? targetNames(found.compilers->compilers) : QStringList();
  listDevices();
  emit reportChanged();
  if (first) emit surveyed();
}

void Hardware::listDevices() {
  devices_ = found_.driver.gpus + QList{simulatorInfo()} + machines_.devices();
  std::ranges::stable_partition(devices_, std::not_fn(&DeviceInfo::simulated));
  emit devicesChanged();
}

QStringList Hardware::cudaFolders() const {
  for (const CompilerInfo& compiler : found_.compilers.value_or(CompilerSurvey()).compilers) {
    if (!compiler.includeFolders.isEmpty()) return compiler.includeFolders;
  }
  return {};
}

QList<Card> Hardware::cards() const {
  if (devices_.isEmpty()) return {};
  QList<Card> cards =
      cardsOf(found_.driver.gpus + QList{simulatorInfo()}, found_.nvml.value_or(MonitorSurvey()));
  const Card simulator = cards.takeLast();
  return cards << machines_.cards() << simulator;
}

}  // namespace kernelpad::ui

#pragma once

#include "core/jobs/survey_job.h"
#include "ui/kit/context.h"
#include "ui/state/machine_roster.h"

namespace kernelpad::ui {

/// What this machine has, and the devices of every machine.
class Hardware : public QObject {
  Q_OBJECT

 public:
  explicit Hardware(Context& context);

  /// Looks for libraries and devices afresh, in new workers.
  void survey();

  /// Absent while a survey is under way.
  const std::optional<MachineReport>& report() const { return report_; }
  /// The GPUs come first. Both lists are empty until the first survey is done.
  const QList<DeviceInfo>& devices() const { return devices_; }
  const QStringList& targets() const { return targets_; }
  /// Where the CUDA headers of the newest compiler that has any are.
  QStringList cudaFolders() const;
  /// The devices, with what NVML knows of them once it has answered.
  QList<Card> cards() const;
  const std::optional<Problem>& whyNoGpu() const { return found_.driver.problem; }

 signals:
  void surveyStarted();
  /// The compilers are known, and with them the targets.
  void surveyed();
  void reportChanged();
  /// devices() or cards() has changed.
  void devicesChanged();

 private:
  void take(const Inventory& found);
  void listDevices();

  MachineRoster& machines_;
  SurveyJob job_;
  Inventory found_;
  std::optional<MachineReport> report_;
  QList<DeviceInfo> devices_;
  QStringList targets_;
};

}  // namespace kernelpad::ui

#include "app/kpad/sweep_devices.h"

#include <QEventLoop>

#include "app/kpad/source_options.h"
#include "core/report/phrases.h"

namespace kernelpad::cli {
namespace {

constexpr std::chrono::seconds kWaitForTheOthers{5};

}  // namespace

SweepDevices::SweepDevices(QStringList machines, QString wanted)
    : machines_(std::move(machines)), wanted_(std::move(wanted)), surveys_(machines_.size()) {}

Result<QList<DeviceInfo>> SweepDevices::devicesIn(const DriverSurvey& survey) const {
  QList<DeviceInfo> devices;
  for (const QString& name : wanted_.split(',')) {
    const bool all = name.trimmed() == "all";
    const Result<DeviceInfo> device = pickDevice(survey, all ? QString() : name.trimmed());
    KERNELPAD_TRY(device);
    devices += all && !device->simulated ? survey.gpus : QList{*device};
  }
  return devices;
}

Result<QList<DeviceInfo>> SweepDevices::awaitFirst() {
  if (!needsSurvey(machines_.first(), wanted_)) return devicesIn(surveys_.first().emplace());
  const auto loop = std::make_shared<QEventLoop>();
  for (qsizetype at = 0; at < machines_.size(); ++at) {
    clients_.emplace_back().survey(
        machines_[at], false, [this, at, loop](const DriverSurvey& survey) {
          clients_[at].stop();
          surveys_[at] = survey;
          if (onLate) takeLate(*surveys_[at]);
          if (std::ranges::all_of(surveys_, &std::optional<DriverSurvey>::has_value)) loop->quit();
          if (!survey.unreachable)
            QTimer::singleShot(kWaitForTheOthers, loop.get(), &QEventLoop::quit);
        });
  }
  loop->exec();
  QList<DeviceInfo> devices;
  for (const std::optional<DriverSurvey>& survey : std::as_const(surveys_)) {
    if (!survey || survey->unreachable) continue;
    const Result<QList<DeviceInfo>> own = devicesIn(*survey);
    KERNELPAD_TRY(own);
    devices += *own;
  }
  return devices.isEmpty() ? devicesIn(*surveys_.first()) : devices;
}

void SweepDevices::takeLate(DriverSurvey& survey) const {
  const Result<QList<DeviceInfo>> devices = devicesIn(survey);
  if (!devices) survey = {.problem = devices.error(), .unreachable = true};
  for (const DeviceInfo& device : devices.value_or(QList<DeviceInfo>())) onLate(device);
}

QStringList SweepDevices::leftOut() const {
  QStringList sentences;
  for (qsizetype at = 0; at < machines_.size(); ++at) {
    const std::optional<DriverSurvey>& survey = surveys_[at];
    if (!survey)
      sentences << '"' + machines_[at] +
                       "\" was left out: it did not answer before the sweep ended.";
    if (survey && survey->unreachable)
      sentences << "A machine was left out. " + phrases::problem(*survey->problem);
  }
  return sentences;
}

}  // namespace kernelpad::cli

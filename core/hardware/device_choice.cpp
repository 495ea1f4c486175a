#include "core/hardware/device_choice.h"

#include "core/hardware/sim_info.h"

namespace kernelpad {

Result<DeviceInfo> chooseDevice(const DriverSurvey& survey, const QString& wanted) {
  if (survey.unreachable) return tl::unexpected(*survey.problem);
  DeviceInfo simulator = simulatorInfo();
  simulator.machine = survey.machine;
  if (wanted.isEmpty()) return survey.gpus.value(0, simulator);
  if (wanted == simulator.id) return simulator;
  if (survey.problem) return tl::unexpected(*survey.problem);

  QList<DeviceInfo> named;
  QStringList choices;
  // CUDA gives a MIG instance's own UUID, which nvidia-smi writes after "MIG-".
  const bool instance = wanted.startsWith("MIG-", Qt::CaseInsensitive);
  const bool prefixed = instance || wanted.startsWith("GPU-", Qt::CaseInsensitive);
  const QString uuid = "GPU-" + wanted.mid(prefixed ? 4 : 0);
  for (const DeviceInfo& gpu : survey.gpus) {
    // A short number is an ordinal, even where a UUID happens to start with it.
    if (gpu.id == wanted || (wanted.size() > 4 && gpu.uuid.startsWith(uuid, Qt::CaseInsensitive)))
      named.append(gpu);
    choices.append(QString("%1 (%2)").arg(gpu.id, gpu.name));
  }
  if (named.size() == 1) return named.first();
  return usageProblem(
      QString("\"%1\" names %2.").arg(wanted, named.isEmpty() ? "no device" : "several devices"),
      "The devices are: " + choices.join(", ") + " and sim." +
          (instance ? " CUDA sees only the MIG instance that CUDA_VISIBLE_DEVICES names." : ""));
}

}  // namespace kernelpad

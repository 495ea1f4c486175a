#include "core/engine/nvml/machine_reader.h"

#include <QDateTime>

#include "core/engine/nvml/gpu_facts.h"

namespace kernelpad {

Result<void> MachineReader::start() {
  if (nvml_) return {};
  auto started = cuda::Nvml::start();
  KERNELPAD_TRY(started);
  const auto count = (*started)->get<unsigned>("nvmlDeviceGetCount_v2");
  if (!count) {
    return machineProblem(
        "NVML could not count the GPUs: " + (*started)->status(count.error()).text() + '.',
        "Check that nvidia-smi works.");
  }
  if (*count == 0) {
    return machineProblem("NVIDIA's driver is running, but has no GPU.",
                          "Check that lspci lists one. A container needs --gpus all.");
  }
  nvml_ = std::move(*started);
  for (unsigned index = 0; index < *count; ++index)
    gpus_.emplace_back(*nvml_, static_cast<int>(index));
  return {};
}

void MachineReader::release() {
  if (!nvml_) return;
  known_.clear();
  for (const GpuReader& gpu : gpus_) known_.append(gpu.identity());
  gpus_.clear();
  if (events_ != nullptr) nvml_->call("nvmlEventSetFree", std::exchange(events_, nullptr));
  nvml_.reset();
}

MonitorSurvey MachineReader::survey() {
  if (const Result<void> started = start(); !started) return {.problem = started.error()};
  MonitorSurvey found{nvml_->path(), nvml_->text("nvmlSystemGetDriverVersion").value_or(QString())};
  for (const GpuReader& gpu : gpus_) found.gpus.append(readFacts(*nvml_, gpu));
  return found;
}

MachineSample MachineReader::whileAsleep() const {
  MachineSample sample{QDateTime::currentMSecsSinceEpoch()};
  for (const GpuSample& gpu : known_) sample.gpus.append(gpu.without(Absence::Asleep));
  if (known_.isEmpty())
    sample.gpus.append(GpuSample{.name = "NVIDIA GPU"}.without(Absence::Asleep));
  return sample;
}

MachineSample MachineReader::sample(const SampleRequest& request) {
  const bool asleep = power_.allAsleep();
  if (asleep) rest_ = {};  // whatever wakes it is worth showing
  if (asleep || (request.mayRest && !rest_.hasExpired())) {
    release();
    return whileAsleep();
  }
  MachineSample sample{QDateTime::currentMSecsSinceEpoch()};
  if (const Result<void> started = start(); !started) sample.problem = started.error();
  for (GpuReader& gpu : gpus_) {
    if (!request.uuid.isEmpty() && !holdsUuid(gpu.identity(), request.uuid)) continue;
    sample.gpus.append(power_.isAsleep(gpu.pciAddress()) ? gpu.identity().without(Absence::Asleep)
                                                         : gpu.sample(request));
  }
  if (nvml_ && request.uuid.isEmpty()) collectXids(sample.gpus);
  // A request for one GPU comes from a timing, which needs only the ids and must not be held up.
  if (request.processes && request.uuid.isEmpty()) host_.describe(sample.gpus, request.knownFacts);
  const auto idle = [](const GpuSample& gpu) {
    return gpu.reading(Metric::Utilisation).value.value_or(0) == 0;
  };
  if (request.mayRest && power_.allCanSleep() && std::ranges::all_of(sample.gpus, idle)) {
    release();
    rest_.setRemainingTime(std::chrono::seconds(30));
  }
  return sample;
}

void MachineReader::collectXids(QList<GpuSample>& samples) {
  if (events_ == nullptr) {
    if (nvml_->call("nvmlEventSetCreate", &events_) != NVML_SUCCESS) return;
    // Only this type: with one that a GPU lacks among them, none is registered.
    for (const GpuReader& gpu : gpus_) {
      if (gpu.handle() != nullptr)
        nvml_->call("nvmlDeviceRegisterEvents", gpu.handle(),
                    static_cast<unsigned long long>(nvmlEventTypeXidCriticalError), events_);
    }
  }
  constexpr int kMostAtOnce = 16;
  for (int taken = 0; taken < kMostAtOnce; ++taken) {
    nvmlEventData_t event{};
    if (nvml_->call("nvmlEventSetWait_v2", events_, &event, 0U) != NVML_SUCCESS) return;
    const auto gpu = std::ranges::find(gpus_, event.device, &GpuReader::handle);
    if (gpu != gpus_.end())
      samples[gpu - gpus_.begin()].xids.append(static_cast<qint64>(event.eventData));
  }
}

}  // namespace kernelpad

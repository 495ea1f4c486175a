#include "core/engine/nvml/gpu_facts.h"

namespace kernelpad {

GpuFacts readFacts(cuda::Nvml& nvml, const GpuReader& gpu) {
  GpuFacts found{gpu.identity()};
  nvmlDevice_t device = gpu.handle();
  if (device == nullptr) return found;
  const auto number = [&](const char* key, const auto& answer) {
    found.facts.append(answer ? GpuFact{key, static_cast<qint64>(*answer)}
                              : GpuFact{key, std::nullopt, {}, absenceOf(answer.error())});
  };
  const auto text = [&](const char* key, const tl::expected<QString, int>& answer) {
    found.facts.append({key, std::nullopt, answer.value_or(QString()),
                        answer ? Absence::None : absenceOf(answer.error())});
  };
  const auto plain = [&](const char* key, const char* name, auto... arguments) {
    number(key, nvml.get<unsigned>(name, device, arguments...));
  };

  text("uuid", nvml.text("nvmlDeviceGetUUID", device));
  text("serial", nvml.text("nvmlDeviceGetSerial", device));
  text("part_number", nvml.text("nvmlDeviceGetBoardPartNumber", device));
  text("vbios", nvml.text("nvmlDeviceGetVbiosVersion", device));
  text("driver_version", nvml.text("nvmlSystemGetDriverVersion"));
  if (!gpu.pciAddress().isEmpty()) text("pci_address", gpu.pciAddress());
  text("architecture",
       nvml.get<unsigned>("nvmlDeviceGetArchitecture", device).map([](unsigned code) {
         static const QStringList names = {"Kepler", "Maxwell",      "Pascal", "Volta",    "Turing",
                                           "Ampere", "Ada Lovelace", "Hopper", "Blackwell"};
         return names.value(qsizetype{code} - NVML_DEVICE_ARCH_KEPLER, "unknown");
       }));
  plain("cores", "nvmlDeviceGetNumGpuCores");
  plain("max_sm_clock", "nvmlDeviceGetMaxClockInfo", NVML_CLOCK_SM);
  plain("max_video_clock", "nvmlDeviceGetMaxClockInfo", NVML_CLOCK_VIDEO);
  plain("power_limit", "nvmlDeviceGetEnforcedPowerLimit");
  plain("default_power_limit", "nvmlDeviceGetPowerManagementDefaultLimit");
  plain("slowdown_temperature", "nvmlDeviceGetTemperatureThreshold",
        NVML_TEMPERATURE_THRESHOLD_SLOWDOWN);
  plain("shutdown_temperature", "nvmlDeviceGetTemperatureThreshold",
        NVML_TEMPERATURE_THRESHOLD_SHUTDOWN);
  plain("fans", "nvmlDeviceGetNumFans");
  plain("persistence", "nvmlDeviceGetPersistenceMode");
  plain("pcie_generation", "nvmlDeviceGetMaxPcieLinkGeneration");
  plain("pcie_width", "nvmlDeviceGetMaxPcieLinkWidth");
  number("total_memory", nvml.get<nvmlMemory_t>("nvmlDeviceGetMemoryInfo", device)
                             .map([](const nvmlMemory_t& memory) { return memory.total; }));
  number("bar1", nvml.get<nvmlBAR1Memory_t>("nvmlDeviceGetBAR1MemoryInfo", device)
                     .map([](const nvmlBAR1Memory_t& memory) { return memory.bar1Total; }));

  // Each of these calls gives two values.
  unsigned first = 0;
  const auto theFirst = [&](unsigned /*second*/) { return first; };
  const auto highest =
      nvml.get<unsigned>("nvmlDeviceGetPowerManagementLimitConstraints", device, &first);
  number("max_power_limit", highest);
  number("min_power_limit", highest.map(theFirst));
  number("mig", nvml.get<unsigned>("nvmlDeviceGetMigMode", device, &first).map(theFirst));
  return found;
}

}  // namespace kernelpad

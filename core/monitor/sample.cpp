#include "core/monitor/sample.h"

namespace kernelpad {

std::span<const MetricInfo> metrics() {
  using enum MetricInfo::Unit;
  static constexpr MetricInfo kMetrics[] = {
      {Metric::Utilisation, "utilisation_percent", "GPU", Percent},
      {Metric::MemoryUsed, "memory_used_bytes", "Used", Bytes},
      {Metric::MemoryReserved, "memory_reserved_bytes", "Reserved", Bytes},
      {Metric::MemoryFree, "memory_free_bytes", "Free", Bytes},
      {Metric::MemoryTotal, "memory_total_bytes", "Total", Bytes},
      {Metric::Temperature, "temperature_c", "GPU", Celsius},
      {Metric::Power, "power_w", "Draw", Watts},
      {Metric::PowerLimit, "power_limit_w", "Limit", Watts},
      {Metric::SmClock, "sm_clock_mhz", "SM", Megahertz},
      {Metric::MemoryClock, "memory_clock_mhz", "Memory", Megahertz},
      {Metric::ClockReasons, "clock_reasons", "Clock reasons", Count},
      {Metric::MemoryUtilisation, "memory_utilisation_percent", "Memory", Percent},
      {Metric::Fan, "fan_percent", "Speed", Percent},
      {Metric::PcieToHost, "pcie_tx_bytes_per_second", "From GPU", BytesPerSecond},
      {Metric::PcieToGpu, "pcie_rx_bytes_per_second", "To GPU", BytesPerSecond},
      {Metric::Encoder, "encoder_percent", "Encoder", Percent},
      {Metric::Decoder, "decoder_percent", "Decoder", Percent},
      {Metric::SmActivity, "sm_activity_percent", "SM", Percent},
      {Metric::SmOccupancy, "sm_occupancy_percent", "Occupancy", Percent},
      {Metric::TensorActivity, "tensor_activity_percent", "Tensor", Percent},
      {Metric::DramActivity, "dram_activity_percent", "DRAM", Percent},
      {Metric::EccCorrected, "ecc_corrected", "Corrected ECC errors", Count},
      {Metric::EccUncorrected, "ecc_uncorrected", "Uncorrected ECC errors", Count},
  };
  static_assert(std::size(kMetrics) == kMetricCount);
  return kMetrics;
}

const QStringList& absenceKeys() {
  static const QStringList keys = {"",          "not_read",      "unsupported",
                                   "under_mig", "no_permission", "old_driver",
                                   "failed",    "lost",          "asleep"};
  return keys;
}

Reading GpuSample::reading(Metric metric) const {
  const auto at = static_cast<int>(metric);
  const Absence why = absences.value(at, Absence::NotRead);
  return why == Absence::None ? Reading(values.value(at)) : Reading(why);
}

void GpuSample::set(Metric metric, const Reading& reading) {
  values.resize(kMetricCount);
  absences.resize(kMetricCount, Absence::NotRead);
  values[static_cast<int>(metric)] = reading.value.value_or(0);
  absences[static_cast<int>(metric)] = reading.absence;
}

GpuSample GpuSample::without(Absence why) const {
  GpuSample empty{index, uuid, name, sharesHostMemory, {}, QList<Absence>(kMetricCount, why)};
  empty.whyNoProcesses = why;
  return empty;
}

quint32 GpuSample::throttling() const {
  // Idleness, a setting of the user's, sync boost and the display's needs lower the clocks too, but
  // hold no work back.
  constexpr quint32 kThrottles = 0x04 | 0x08 | 0x20 | 0x40 | 0x80;
  return static_cast<quint64>(reading(Metric::ClockReasons).value.value_or(0)) & kThrottles;
}

std::optional<qint64> GpuFacts::number(const QString& key) const {
  const auto fact = std::ranges::find(facts, key, &GpuFact::key);
  return fact != facts.end() ? fact->number : std::nullopt;
}

bool holdsUuid(const GpuSample& gpu, const QString& uuid) {
  // After "GPU-" or "MIG-".
  const auto same = [&](const QString& other) {
    return other.size() > 4 && other.mid(4).compare(uuid.mid(4), Qt::CaseInsensitive) == 0;
  };
  return same(gpu.uuid) || std::ranges::any_of(gpu.instances.value_or(QList<MigInstance>()), same,
                                               &MigInstance::uuid);
}

}  // namespace kernelpad

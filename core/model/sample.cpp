#include "core/model/sample.h"

#include <QMap>

namespace kernelpad {

std::span<const MetricInfo> metrics() {
  using enum MetricInfo::Unit;
  static constexpr MetricInfo kMetrics[] = {
      {Metric::Utilisation, Percent, "utilisation_percent", "GPU"},
      {Metric::MemoryUsed, Bytes, "memory_used_bytes", "Used"},
      {Metric::MemoryReserved, Bytes, "memory_reserved_bytes", "Reserved"},
      {Metric::MemoryFree, Bytes, "memory_free_bytes", "Free"},
      {Metric::MemoryTotal, Bytes, "memory_total_bytes", "Total"},
      {Metric::Temperature, Celsius, "temperature_c", "GPU"},
      {Metric::Power, Watts, "power_w", "Draw"},
      {Metric::PowerLimit, Watts, "power_limit_w", "Limit"},
      {Metric::SmClock, Megahertz, "sm_clock_mhz", "SM"},
      {Metric::MemoryClock, Megahertz, "memory_clock_mhz", "Memory"},
      {Metric::ClockReasons, Count, "clock_reasons", "Clock reasons"},
      {Metric::MemoryUtilisation, Percent, "memory_utilisation_percent", "Memory"},
      {Metric::Fan, Percent, "fan_percent", "Speed"},
      {Metric::PcieToHost, BytesPerSecond, "pcie_tx_bytes_per_second", "From GPU"},
      {Metric::PcieToGpu, BytesPerSecond, "pcie_rx_bytes_per_second", "To GPU"},
      {Metric::Encoder, Percent, "encoder_percent", "Encoder"},
      {Metric::Decoder, Percent, "decoder_percent", "Decoder"},
      {Metric::SmActivity, Percent, "sm_activity_percent", "SM"},
      {Metric::SmOccupancy, Percent, "sm_occupancy_percent", "Occupancy"},
      {Metric::TensorActivity, Percent, "tensor_activity_percent", "Tensor"},
      {Metric::DramActivity, Percent, "dram_activity_percent", "DRAM"},
      {Metric::EccCorrected, Count, "ecc_corrected", "Corrected ECC errors"},
      {Metric::EccUncorrected, Count, "ecc_uncorrected", "Uncorrected ECC errors"},
      {Metric::NvlinkSent, BytesPerSecond, "nvlink_tx_bytes_per_second", "Sent"},
      {Metric::NvlinkReceived, BytesPerSecond, "nvlink_rx_bytes_per_second", "Received"},
  };
  static_assert(std::size(kMetrics) == kMetricCount);
  return kMetrics;
}

const QMap<Absence, QString> kAbsenceKeys = {{Absence::NotRead, "not_read"},
                                             {Absence::Unsupported, "unsupported"},
                                             {Absence::UnderMig, "under_mig"},
                                             {Absence::NoPermission, "no_permission"},
                                             {Absence::OldDriver, "old_driver"},
                                             {Absence::Failed, "failed"},
                                             {Absence::Lost, "lost"},
                                             {Absence::Asleep, "asleep"}};

QString keyOf(Absence absence) { return kAbsenceKeys.value(absence); }

Absence absenceOf(const QString& key) { return kAbsenceKeys.key(key, Absence::NotRead); }

Reading GpuSample::reading(Metric metric) const {
  const auto found = std::ranges::find(readings, metric, &MetricReading::metric);
  if (found == readings.end()) return Absence::NotRead;
  return found->absence == Absence::None ? Reading(found->value) : Reading(found->absence);
}

void GpuSample::set(Metric metric, const Reading& reading) {
  if (readings.isEmpty()) readings = without(Absence::NotRead).readings;
  const auto found = std::ranges::find(readings, metric, &MetricReading::metric);
  MetricReading& kept = found != readings.end() ? *found : readings.emplace_back();
  kept = {metric, 0, reading.absence};
  if (reading.value) kept.value = *reading.value;
}

bool GpuSample::has(Absence absence) const {
  return std::ranges::find(readings, absence, &MetricReading::absence) != readings.end();
}

GpuSample GpuSample::without(Absence why) const {
  GpuSample empty{index, uuid, name, sharesHostMemory};
  empty.readings.reserve(kMetricCount);
  for (const MetricInfo& info : metrics()) empty.readings.append({info.metric, 0, why});
  empty.whyNoProcesses = why;
  empty.machine = machine;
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

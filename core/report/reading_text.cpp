#include "core/report/reading_text.h"

#include <QMap>

#include "core/base/units.h"

namespace kernelpad::phrases {

QString absence(Absence why) {
  static const QMap<Absence, QString> words = {{Absence::NotRead, "Not read"},
                                               {Absence::Unsupported, "Not reported by this GPU"},
                                               {Absence::UnderMig, "Unavailable under MIG"},
                                               {Absence::NoPermission, "Needs more permission"},
                                               {Absence::OldDriver, "Not reported by this driver"},
                                               {Absence::Failed, "Reading failed"},
                                               {Absence::Lost, "The GPU is lost"},
                                               {Absence::Asleep, "Left to sleep"}};
  return words[why];
}

QString metricValue(Metric metric, double value) {
  using enum MetricInfo::Unit;
  switch (infoOf(metric).unit) {
    case Percent:
      return QString::number(value, 'f', 0) + " %";
    case Bytes:
      return units::bytes(qRound64(value));
    case Celsius:
      return QString::number(value, 'f', 0) + " °C";
    case Watts:
      return units::rate(value, "W");
    case Megahertz:
      return units::rate(value * 1e6, "Hz");
    case BytesPerSecond:
      return units::rate(value, "B/s");
    default:
      return units::count(qRound64(value));
  }
}

QString reading(const GpuSample& gpu, Metric metric) {
  const std::optional<double> value = gpu.reading(metric).value;
  return value ? metricValue(metric, *value) : "–";
}

QString readingOutOf(const GpuSample& gpu, Metric part, Metric whole) {
  const bool both = gpu.reading(part).value && gpu.reading(whole).value;
  return reading(gpu, part) + (both ? " / " + reading(gpu, whole) : "");
}

QStringList throttles(quint32 bits) {
  QStringList names;
  for (const auto& [bit, name] : {std::pair{0x04U, "power limit"},
                                  {0x08U, "hardware slowdown"},
                                  {0x20U, "temperature"},
                                  {0x40U, "overheating"},
                                  {0x80U, "power brake"}}) {
    if ((bits & bit) != 0) names.append(name);
  }
  return names;
}

QString gpuState(const GpuSample& gpu) {
  const Absence why = gpu.reading(Metric::Utilisation).absence;
  if (!gpu.hasReadings()) return absence(why) + (gpu.failure.isEmpty() ? "" : ": " + gpu.failure);
  QStringList parts;
  if (gpu.throttling() != 0) parts << "Throttled by " + throttles(gpu.throttling()).join(" and ");
  if (gpu.reading(Metric::EccUncorrected).value > 0) parts << "Uncorrected ECC errors";
  if (why == Absence::UnderMig) parts << "MIG is on";
  if (gpu.sharesHostMemory) parts << "Memory is shared with the system";
  return parts.join(". ");
}

QString xid(qint64 number) {
  static const QMap<qint64, QString> meanings = {
      {13, "a program's kernel faulted"},
      {31, "a program used an address that is not mapped"},
      {43, "the GPU stopped a program's work after a fault"},
      {45, "a program's work was torn down"},
      {48, "an ECC error that cannot be corrected"},
      {63, "faulty memory was set aside"},
      {64, "faulty memory could not be set aside"},
      {74, "an NVLink error"},
      {79, "the GPU has fallen off the bus"},
      {92, "many corrected ECC errors"},
      {94, "an ECC error that affects one program"},
      {95, "an ECC error that affects every program"},
      {119, "the GPU's firmware did not answer"}};
  return QString("Xid %1").arg(number) + (meanings.contains(number) ? ": " + meanings[number] : "");
}

}  // namespace kernelpad::phrases

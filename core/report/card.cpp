#include "core/report/card.h"

#include "core/base/csv.h"
#include "core/base/units.h"
#include "core/hardware/architecture.h"
#include "core/hardware/arithmetic_units.h"
#include "core/report/reading_text.h"
#include "core/storage/ceilings_store.h"

namespace kernelpad {
namespace {

using TableRow = QHash<QString, QString>;

QString inUnit(qint64 value, const QString& unit) {
  const auto real = static_cast<double>(value);
  if (unit == "count") return units::count(value);
  if (unit == "bytes") return units::bytes(value);
  if (unit == "flag") return value != 0 ? "Yes" : "No";
  if (unit == "mask") return "0x" + QString::number(static_cast<quint32>(value), 16);
  if (unit == "kHz" || unit == "MHz")
    return value == 0 ? "Not stated" : units::rate(real * (unit == "kHz" ? 1e3 : 1e6), "Hz");
  if (unit == "mW") return units::rate(real / 1e3, "W");
  if (unit == "celsius") return QString("%1 °C").arg(value);
  if (unit == "bits") return units::count(value) + " bits";
  if (unit == "ratio") return QString("%1 to 1").arg(value);
  if (unit == "node" && value < 0) return "None";
  // The rest are plain numbers, or the names of an enumeration's values.
  return unit.contains('/') ? unit.split('/').value(value, QString::number(value))
                            : QString::number(value);
}

std::optional<GpuFact> factFor(const Card& card, const TableRow& row) {
  if (row["attribute"].isEmpty()) {
    if (row["key"] == "uuid" && card.isGpu()) return GpuFact{.text = card.cuda->uuid};
    const QList<GpuFact> facts = card.nvml ? card.nvml->facts : QList<GpuFact>();
    const auto fact = std::ranges::find(facts, row["key"], &GpuFact::key);
    return fact != facts.end() ? std::optional(*fact) : std::nullopt;
  }
  if (!card.isGpu()) return std::nullopt;
  const std::optional<qint64> answer = card.cuda->attributes.value(row["attribute"].toInt());
  return GpuFact{{}, answer, {}, answer ? Absence::None : Absence::OldDriver};
}

}  // namespace

QString Card::title() const {
  return cuda ? cuda->id + ": " + cuda->title() : nvml->gpu.title() + " (hidden from CUDA)";
}

QString Card::architectureName() const {
  QString name = cuda ? architectureFor(cuda->capability).name : QString();
  for (const GpuFact& fact : nvml ? nvml->facts : QList<GpuFact>()) {
    if (name.isEmpty() && fact.key == "architecture" && fact.text != "unknown") name = fact.text;
  }
  return name;
}

Ceilings Card::peaks() const {
  // A MIG instance has only a part of the cores and the memory bus that the driver states.
  const bool whole = isGpu() && !(nvml && nvml->number("mig") == 1);
  return whole ? peaksOf(*cuda, nvml ? nvml->number("cores") : std::nullopt) : Ceilings();
}

std::optional<Ceilings> Card::measured() const {
  return isGpu() ? rememberedCeilings(*cuda) : std::nullopt;
}

QString Card::whyUnmeasured(const CeilingFigure& figure, const Ceilings& ceilings) const {
  return cuda ? kernelpad::whyUnmeasured(figure, ceilings, cuda->capability)
              : "CUDA cannot see this GPU.";
}

QList<phrases::Figure> Card::summary() const {
  const auto known = [](const auto& value, const auto& format) {
    return value ? format(*value) : QString("unknown");
  };
  const QString family = architectureName().isEmpty() ? "unknown" : architectureName();
  if (!cuda)
    return {{"Architecture", family},
            {"Memory", known(nvml->number("total_memory"), units::bytes)}};
  if (cuda->simulated) {
    return {{"Has the limits of", "compute capability " + capabilityText(cuda->capability)},
            {"Memory", known(cuda->memoryBytes, units::bytes)},
            {"Threads per block", units::count(cuda->limits.threadsPerBlock)},
            {"Shared memory per block", units::bytes(cuda->limits.sharedBytesPerBlock)}};
  }
  const Ceilings peak = peaks();
  const auto rate = [](const char* unit) {
    return [unit](double value) { return units::rate(value, unit); };
  };
  return {{"Architecture", family},
          {"Compute capability", capabilityText(cuda->capability)},
          {"Multiprocessors", known(cuda->multiprocessors, units::count)},
          {"Driver's CUDA", known(cuda->driverVersion, versionText)},
          {"Memory", known(cuda->memoryBytes, units::bytes)},
          {"L2 cache", known(cuda->l2Bytes, units::bytes)},
          {"Peak bandwidth", known(peak.dram, rate("B/s"))},
          {"Peak FP32", known(peak.fp32, rate("FLOP/s"))},
          {"Peak FP64", known(peak.fp64, rate("FLOP/s"))}};
}

QList<Property> Card::properties() const {
  static const QList<TableRow> table = csv::resourceTable("hardware/properties.csv");
  QList<Property> all;
  qsizetype lastDescribed = 0;
  for (const TableRow& row : table) {
    lastDescribed = std::max<qsizetype>(lastDescribed, row["attribute"].toInt());
    const std::optional<GpuFact> fact = factFor(*this, row);
    if (!fact) continue;
    Property& property = all.emplace_back(Property{row["key"], row["group"], row["label"]});
    property.meaning = row["meaning"];
    property.text = phrases::absence(fact->absence);
    if (fact->absence != Absence::None) continue;
    property.text = fact->number ? inUnit(*fact->number, row["unit"]) : fact->text;
    property.value = fact->number ? QJsonValue(*fact->number) : fact->text;
  }
  for (qsizetype number = lastDescribed + 1; cuda && number < cuda->attributes.size(); ++number) {
    if (const std::optional<qint64> value = cuda->attributes[number]) {
      all.append({QString("attribute_%1").arg(number), "Newer attributes",
                  QString("Attribute %1").arg(number), units::count(*value), *value,
                  "The driver answers to this number, which Kernelpad has no name for."});
    }
  }
  return all;
}

QList<Card> cardsOf(const QList<DeviceInfo>& devices, const MonitorSurvey& nvml,
                    const QString& machine) {
  QList<Card> cards;
  for (const DeviceInfo& device : devices) cards.append({device});
  for (GpuFacts facts : nvml.gpus) {
    facts.gpu.machine = machine;
    bool seen = false;
    for (Card& card : cards) {
      if (!card.isGpu() || !holdsUuid(facts.gpu, card.cuda->uuid)) continue;
      card.nvml = facts;
      seen = true;
    }
    if (!seen) cards.append({std::nullopt, facts});
  }
  std::ranges::stable_partition(cards, [](const Card& card) { return card.isGpu() || card.nvml; });
  return cards;
}

QString propertiesAsCsv(const QList<Property>& properties) {
  QString text = csv::line({"group", "property", "value", "key", "raw value", "meaning"});
  for (const Property& property : properties) {
    const QString raw =
        property.value.isDouble() ? QString::number(property.value.toInteger()) : QString();
    text += csv::line({property.group, property.label, csv::guarded(property.text), property.key,
                       raw, property.meaning});
  }
  return text;
}

QString phrases::ceiling(const Ceilings& ceilings, const CeilingFigure& figure) {
  const Ceilings::Figure& value = ceilings.*figure.member;
  if (!value) return {};
  return figure.unit != nullptr ? units::rate(*value, figure.unit) : units::duration(*value);
}

}  // namespace kernelpad

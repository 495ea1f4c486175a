#include "core/report/counter_text.h"

#include <QMap>

#include "core/base/units.h"
#include "core/report/phrases.h"

namespace kernelpad::phrases {

QString counter(Counter id, double value) {
  const QString unit = infoOf(id).unit;
  if (unit == "%") return units::percent(value / 100);
  if (unit == "branch")
    return units::count(qRound64(value)) + (value == 1 ? " branch" : " branches");
  return unit == "byte" ? units::bytes(qRound64(value)) : units::counted(qRound64(value), unit);
}

QString causeName(const QString& kind) {
  static const QMap<QString, QString> names = {{cause_kind::kUncoalesced, "Uncoalesced access"},
                                               {cause_kind::kBankConflicts, "Bank conflicts"},
                                               {cause_kind::kLocalMemory, "Local memory"},
                                               {cause_kind::kAtomics, "Contended atomics"},
                                               {cause_kind::kDivergence, "Divergence"},
                                               {cause_kind::kBarrier, "Waiting at a barrier"},
                                               {cause_kind::kLatency, "Memory latency"},
                                               {cause_kind::kOccupancy, "Low occupancy"},
                                               {cause_kind::kSmallGrid, "Small grid"},
                                               {cause_kind::kConstantMemory, "Constant memory"},
                                               {cause_kind::kTail, "Tail"},
                                               {cause_kind::kDoublePrecision, "Double precision"}};
  return names.value(kind, kind);
}

QString causeCost(const Cause& cause) {
  return "about " + units::percent(cause.cost) + " of the time";
}

QStringList diagnosis(const Diagnosis& diagnosis) {
  QStringList lines{diagnosis.answer()};
  for (const Cause& cause : diagnosis.causes) {
    if (&cause != &diagnosis.causes.first()) lines << "Also: " + cause.message + ' ' + cause.advice;
    lines << QString("  %1, %2. %3").arg(causeName(cause.kind), causeCost(cause), cause.evidence);
  }
  QStringList figures;
  for (const Counter id : kLeadingCounters) {
    if (const std::optional<double>& value = diagnosis.metrics.total[id])
      figures << QString(infoOf(id).name) + ' ' + counter(id, *value);
  }
  if (!figures.isEmpty()) lines << figures.join(". ") + '.';
  return lines + diagnosis.notes;
}

QString refusal(const QList<VariantResult>& variants) {
  for (const VariantResult& variant : variants) {
    if (variant.diagnosis && variant.diagnosis->refusal)
      return problem(*variant.diagnosis->refusal);
  }
  return {};
}

}  // namespace kernelpad::phrases

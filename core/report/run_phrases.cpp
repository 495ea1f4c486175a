#include "core/report/run_phrases.h"

#include "core/base/units.h"
#include "core/report/phrases.h"

namespace kernelpad::phrases {

QList<QStringList> variantsTable(const RunResult& run) {
  QList<QStringList> rows{{"Variant", "Verdict", "Median", "Speed-up", "Bandwidth", "Compute",
                           "Sectors", "Bank conflicts", "Divergent"}};
  for (const auto& [heading, count] : kOccasionalCounts) rows.first().append(heading);
  const auto anyCounts = [&run](qint64 Counts::* count) {
    return std::ranges::any_of(
        run.variants, [count](const VariantResult& variant) { return variant.counted(count); });
  };
  const auto rate = [](const std::optional<double>& value, const char* unit) {
    return value ? units::rate(*value, unit) : QString();
  };
  for (const VariantResult& variant : run.variants) {
    QStringList row{variant.name,
                    verdictWithWarnings(variant),
                    variant.timing ? units::duration(variant.timing->median()) : QString(),
                    speedUp(variant, run),
                    rate(bytesPerSecond(variant), "B/s"),
                    rate(flopsPerSecond(variant), "FLOP/s")};
    if (variant.profile) {
      const Counts& total = variant.profile->total;
      row << units::count(total.globalSectors()) << units::count(total.bankConflicts)
          << units::count(total.divergentBranches);
      for (const auto& [heading, count] : kOccasionalCounts)
        row << (anyCounts(count) ? units::count(total.*count) : QString());
    }
    row.resize(rows.first().size());
    rows.append(row);
  }
  return rows;
}

QString unfinished(const QStringList& names) {
  return names.isEmpty() ? QString() : "The run ended with no result for " + names.join(", ") + '.';
}

QStringList details(const RunResult& run, const VariantResult& variant,
                    const Assessment* assessment, const QString& path) {
  QStringList lines;
  if (variant.comparison)
    lines << againstBaseline(*variant.comparison, variant.name) + ' ' +
                 comparisonMethod(*variant.comparison);
  if (assessment != nullptr) lines << assessment->limit << assessment->findings;
  for (const Fault& fault : variant.faults + variant.unmet)
    lines << diagnostic(asDiagnostic(fault, path));
  for (const BufferCheck& check : variant.checks) {
    if (check.compared) lines << comparison(check);
    for (const WrongElement& wrong : check.firstWrong)
      lines << QString("  %1: got %2, wanted %3")
                   .arg(check.elementName(wrong.index), wrong.got, wrong.wanted);
    lines << largestError(check);
    if (check.unwrittenCount > 0) lines << unwritten(check);
  }
  if (variant.verdict == Verdict::Unchecked) lines << whyUnchecked(run, variant);
  lines << uncheckedBuffers(variant);
  if (variant.timing) lines << timing(*variant.timing) << conditions(*variant.timing);
  if (variant.profile) {
    for (const auto& [label, value] : counts(variant.profile->total))
      lines << label.leftJustified(20) + value;
  }
  lines << variant.notes;
  lines.removeAll(QString());
  return lines;
}

}  // namespace kernelpad::phrases

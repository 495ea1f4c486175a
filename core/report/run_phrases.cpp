#include "core/report/run_phrases.h"

#include "core/base/units.h"
#include "core/report/counter_text.h"
#include "core/report/phrases.h"
#include "core/report/sustained_text.h"

namespace kernelpad::phrases {

QList<QStringList> variantsTable(const RunResult& run) {
  QList<QStringList> rows{
      QStringList{"Variant", "Verdict", "Median", "Speed-up", "Bandwidth", "Compute"} +
      countHeadings()};
  const auto counted = [&run](Counter id) {
    return std::ranges::any_of(run.variants,
                               [id](const VariantResult& variant) { return variant.counted(id); });
  };
  const auto rate = [](const std::optional<double>& value, const char* unit) {
    return value ? units::rate(*value, unit) : QString();
  };
  const bool sustained = run.request.settings.sustainedSeconds > 0;
  const qsizetype sustainedColumn = rows.first().indexOf("Speed-up");
  if (sustained) rows.first().insert(sustainedColumn, "Sustained");
  const bool rivalled = std::ranges::any_of(run.variants, [&run](const VariantResult& variant) {
    return rivalryOf(variant, run.variants).has_value();
  });
  const qsizetype rivalColumn = rows.first().indexOf("Bandwidth");
  if (rivalled) rows.first().insert(rivalColumn, "Speed");
  for (const VariantResult& variant : run.variants) {
    QStringList row{variant.name,
                    verdictWithWarnings(variant),
                    variant.timing ? units::duration(variant.timing->median()) : QString(),
                    speedUp(variant, run),
                    rate(bytesPerSecond(variant), "B/s"),
                    rate(flopsPerSecond(variant), "FLOP/s")};
    if (sustained) {
      row.insert(sustainedColumn,
                 variant.sustained ? units::duration(variant.sustained->microseconds) : QString());
    }
    if (rivalled) row.insert(rivalColumn, againstRival(variant, run));
    rows.append(row + countCells(variant.totals(), counted));
  }
  return rows;
}

QString firstFailure(const VariantResult& variant) {
  const auto sentenceOf = [](const Fault& fault) {
    const qsizetype end = fault.message.indexOf(". ");
    return end < 0 ? fault.message : fault.message.left(end + 1);
  };
  const auto error = std::ranges::find(variant.faults, false, &Fault::warning);
  if (error != variant.faults.end()) return sentenceOf(*error);
  for (const BufferCheck& check : variant.checks) {
    if (!check.passed) return check.wrongCount > 0 ? comparison(check) : unwritten(check);
  }
  return sentenceOf((variant.unmet + variant.faults).value(0));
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
  if (assessment != nullptr) lines << assessment->limit;
  // Causes say more than the findings can, and from better evidence.
  if (assessment != nullptr && !(variant.diagnosis && variant.diagnosis->judged()))
    lines << assessment->findings;
  if (variant.diagnosis) lines << diagnosis(*variant.diagnosis);
  for (const Fault& fault : variant.faults + variant.unmet) {
    for (const Diagnostic& message : asDiagnostics(fault, path)) lines << diagnostic(message);
  }
  for (const BufferCheck& check : variant.checks) {
    if (check.compared) lines << comparison(check);
    for (const WrongElement& wrong : check.firstWrong)
      lines << QString("  %1: got %2, wanted %3")
                   .arg(wrongElement(check, wrong), wrong.got, wrong.wanted);
    lines << largestError(check);
    if (check.unwrittenCount > 0) lines << unwritten(check);
  }
  if (variant.verdict == Verdict::Unchecked) lines << whyUnchecked(run, variant);
  lines << uncheckedBuffers(variant);
  if (variant.timing) lines << timing(*variant.timing) << conditions(*variant.timing);
  if (variant.sustained) {
    lines << sustainedTime(variant);
    for (const auto& [label, value] : sustainedFigures(*variant.sustained))
      lines << "  " + label.leftJustified(18) + value;
  }
  for (const auto& [label, value] : counts(variant.totals()))
    lines << (label + ' ').leftJustified(20) + value;
  lines << variant.notes;
  lines.removeAll(QString());
  return lines;
}

}  // namespace kernelpad::phrases

#include "app/kpad/run_text.h"

#include "app/kpad/terminal.h"
#include "core/base/units.h"
#include "core/report/phrases.h"

namespace kernelpad::cli {
namespace {

void printDetail(const QString& text) {
  if (!text.isEmpty()) printLine("  " + text);
}

void printCheck(const BufferCheck& check) {
  if (check.compared) printDetail(phrases::comparison(check));
  for (const WrongElement& wrong : check.firstWrong) {
    printDetail(QString("  %1: got %2, wanted %3")
                    .arg(phrases::element(check, wrong.index), wrong.got, wrong.wanted));
  }
  if (check.unwrittenCount > 0) printDetail(phrases::unwritten(check));
}

void printVariant(const RunResult& run, const VariantResult& variant, const QString& path) {
  Tone tone = variant.verdict == Verdict::Correct ? Tone::Good : Tone::Doubtful;
  if (variant.hasWarnings()) tone = Tone::Doubtful;
  if (variant.failed()) tone = Tone::Bad;
  QStringList headline{
      toned(phrases::verdict(variant.verdict) +
                (variant.hasWarnings() && !variant.failed() ? " this time, with warnings" : ""),
            tone)};
  if (variant.timing) headline.append(units::duration(variant.timing->median()));
  if (const QString rates = phrases::rates(variant); !rates.isEmpty()) headline.append(rates);
  printLine();
  printLine(toned(variant.name, Tone::Strong) + ": " + headline.join(", "));

  for (const Fault& fault : variant.faults) {
    printDetail(phrases::diagnostic(phrases::asDiagnostic(fault, path)));
  }
  for (const BufferCheck& check : variant.checks) printCheck(check);
  if (variant.verdict == Verdict::Unchecked) printDetail(phrases::whyUnchecked(run, variant));
  if (variant.timing) {
    printDetail(phrases::timing(*variant.timing));
    printDetail(phrases::conditions(*variant.timing));
  }
  if (variant.profile) {
    for (const auto& [label, value] : phrases::counts(variant.profile->total))
      printDetail(label.leftJustified(20) + value);
  }
  for (const QString& note : variant.notes) printDetail(note);
  if (!variant.output.isEmpty()) {
    printDetail("Output:");
    printLine(variant.output.endsWith('\n') ? variant.output.chopped(1) : variant.output);
  }
}

QList<QStringList> sideBySide(const RunResult& run) {
  QList<QStringList> rows{{"Variant", "Verdict", "Median", "Speed-up", "Bandwidth", "Compute",
                           "Sectors", "Bank conflicts", "Divergent"}};
  const auto rate = [](const std::optional<double>& value, const char* unit) {
    return value ? units::rate(*value, unit) : QString();
  };
  for (const VariantResult& variant : run.variants) {
    QStringList row{variant.name,
                    phrases::verdict(variant.verdict),
                    variant.timing ? units::duration(variant.timing->median()) : QString(),
                    phrases::speedUp(variant, run),
                    rate(phrases::bytesPerSecond(variant), "B/s"),
                    rate(phrases::flopsPerSecond(variant), "FLOP/s")};
    if (variant.profile) {
      const Counts& total = variant.profile->total;
      row << units::count(total.globalLoadSectors + total.globalStoreSectors)
          << units::count(total.bankConflicts) << units::count(total.divergentBranches);
    }
    row.resize(rows.first().size());
    rows.append(row);
  }
  return rows;
}

}  // namespace

void printRun(const RunResult& run, const QString& path) {
  printLine(toned(run.device.name, Tone::Strong) +
            (run.device.simulated ? ": results and counts, but no times" : ""));
  for (const VariantResult& variant : run.variants) printVariant(run, variant, path);
  if (run.variants.size() < 2) return;
  printLine();
  printTable(sideBySide(run), 2);
}

}  // namespace kernelpad::cli

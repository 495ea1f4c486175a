#include "app/kpad/run_text.h"

#include "app/kpad/terminal.h"
#include "core/base/units.h"
#include "core/report/counter_text.h"
#include "core/report/phrases.h"
#include "core/report/run_phrases.h"

namespace kernelpad::cli {
namespace {

void printHeadline(const VariantResult& variant, const RunResult& run) {
  Tone tone = variant.verdict == Verdict::Correct ? Tone::Good : Tone::Doubtful;
  if (variant.hasWarnings()) tone = Tone::Doubtful;
  if (variant.failed() && !phrases::onlyMissesALimit(variant)) tone = Tone::Bad;
  const bool lucky =
      variant.verdict == Verdict::Correct && variant.hasWarnings() && !variant.failed();
  QStringList headline{toned(
      lucky ? "correct this time, with warnings" : phrases::verdictWithWarnings(variant), tone)};
  if (variant.timing) headline.append(units::duration(variant.timing->median()));
  if (const QString share = phrases::againstRival(variant, run); !share.isEmpty())
    headline.append(share);
  if (const QString rates = phrases::rates(variant); !rates.isEmpty()) headline.append(rates);
  if (variant.sustained)
    headline.append(units::duration(variant.sustained->microseconds) + " sustained");
  printLine(toned(variant.name, Tone::Strong) + ": " + headline.join(", "));
}

}  // namespace

void printRun(const RunReport& report, const QString& path) {
  const RunResult& run = *report.run;
  printLine(toned(run.device.title(), Tone::Strong) +
            (run.device.simulated ? ": results and counts, but no times" : ""));
  if (report.compilation.compiler() == CompilerChoice::Nvcc)
    printLine("Compiled by " + report.compilation.compilerText());
  for (const VariantResult& variant : run.variants) {
    printLine();
    printHeadline(variant, run);
    for (const QString& detail :
         phrases::details(run, variant, report.assessmentOf(variant.name), path))
      printLine("  " + detail);
    if (variant.output.isEmpty()) continue;
    printLine("  Output:");
    printLine(variant.output.endsWith('\n') ? variant.output.chopped(1) : variant.output);
  }
  Counts all;
  for (const VariantResult& variant : run.variants) all.add(variant.totals());
  if (const QString terms = phrases::countTerms(all); !terms.isEmpty())
    printLine('\n' + QString(terms).replace(". ", ".\n"));
  if (const QString refused = phrases::refusal(run.variants); !refused.isEmpty())
    printLine('\n' + toned(refused, Tone::Doubtful));
  if (const QString missing = phrases::unfinished(run.unfinished()); !missing.isEmpty())
    printLine('\n' + toned(missing, Tone::Doubtful));
  if (run.variants.size() < 2) return;
  printLine();
  printTable(phrases::variantsTable(run), 2);
}

}  // namespace kernelpad::cli

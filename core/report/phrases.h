#pragma once

#include "core/analysis/roofline.h"
#include "core/model/compilation.h"

/// The words for results, which the window and the command line share.
namespace kernelpad::phrases {

/// As in the JSON: "correct", "timeout".
QString verdict(Verdict verdict);
/// It is wrong only by a `require` line: no value that was checked is.
bool onlyMissesALimit(const VariantResult& variant);
/// For people, who must not take a doubtful result for a plain "correct".
QString verdictWithWarnings(const VariantResult& variant);

/// "file:line:column: error: message"
QString diagnostic(const Diagnostic& diagnostic);
/// A fault as a message at its line of `file`. For one in a header the message is there, and a note
/// follows at the line that led to it.
QList<Diagnostic> asDiagnostics(const Fault& fault, const QString& file);
QString problem(const Problem& problem);

/// "add(const float* a, int n)"
QString signature(const KernelInfo& kernel);
/// "12 registers, 4.13 KiB shared, no stack, no spills"
QString resources(const KernelResources& resources);

/// What was compared with what, and how it came out.
QString comparison(const BufferCheck& check);
/// Its size and place, and then the tolerance. Empty if comparison() leaves nothing to add.
QString largestError(const BufferCheck& check);
/// "c[3][17]", or of a struct "p[3].mass" or "p[3] (mass, id)".
QString wrongElement(const BufferCheck& check, const WrongElement& wrong);
/// The buffers that it changed, and that had no say in its verdict; empty if there are none.
QString uncheckedBuffers(const VariantResult& variant);
/// Which elements nothing wrote.
QString unwritten(const BufferCheck& check);
/// Why a variant is neither correct nor wrong.
QString whyUnchecked(const RunResult& run, const VariantResult& variant);

/// The spread, the number of samples and the method, in sentences.
QString timing(const Timing& timing);
/// That the GPU was throttled or shared while it was timed, in sentences; else empty.
QString conditions(const Timing& timing);
/// "2.90x", against the first variant; empty unless both have a time.
QString speedUp(const VariantResult& variant, const RunResult& run);
/// "88 % of cublas", if it has a rival; else empty.
QString againstRival(const VariantResult& variant, const RunResult& run);
constexpr const char* kNoCausesForCalls =
    "No counters or causes are found for a variant with a call. On a GPU, Nsight Compute can "
    "profile its kernels.";
/// "2.90x faster", "3.1 % slower" or "No clear difference".
QString change(const Comparison& comparison);
/// The same as a sentence about the baseline. `variant` is the one that was compared.
QString againstBaseline(const Comparison& comparison, const QString& variant);
/// How that was found, in sentences.
QString comparisonMethod(const Comparison& comparison);
/// "3.78 TB/s, 315 GFLOP/s", or empty.
QString rates(const VariantResult& variant);

struct Figure {
  QString label;
  QString value;
};
/// How many atomics collide, and what that means, in a sentence.
QString collisions(const Counts& counts);
/// Most kernels have none of these, so a table has their columns only where one does.
inline const QList<Counter> kOccasionalCounters = [] {
  QList<Counter> ids{Counter::Atomics, Counter::AtomicCollisions};
  for (const CounterInfo& info : kCounters) {
    if (info.shown == CounterInfo::Shown::Alone) ids.append(info.id);
  }
  return ids;
}();
/// The columns of counts in a table that compares variants: the usual ones, and then those.
QStringList countHeadings();
constexpr qsizetype kUsualCounts = 3;
/// One for each heading.
QList<std::optional<qint64>> countFigures(const Counts& counts);
/// Empty where nothing was measured, and for an occasional counter that no row has `counted`.
QStringList countCells(const Counts& counts, const std::function<bool(Counter)>& counted);
/// The counts that are not zero, each with what makes it readable, such as sectors a request.
QList<Figure> counts(const Counts& counts);
/// A sentence for each term that those figures use.
QString countTerms(const Counts& counts);

/// "Timing tiled"
QString stage(const RunResult& run);

}  // namespace kernelpad::phrases

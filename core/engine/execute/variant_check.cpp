#include "core/engine/execute/variant_check.h"

#include <cmath>

#include "core/base/units.h"
#include "core/engine/execute/reached_buffers.h"
#include "core/engine/execute/requirements.h"

namespace kernelpad {
namespace {

QString disagreementIn(const BufferCheck& check) {
  QString text = QString("Variant %1 leaves other values in %2, which no expect line checks")
                     .arg(check.reference, check.name);
  if (!check.firstWrong.isEmpty()) {
    const WrongElement& first = check.firstWrong.first();
    text += QString(": %1 is %2 here, and %3 there")
                .arg(check.elementName(first.index), first.got, first.wanted);
  }
  return text + QString(". Add an expect line, or \"scratch %1\" if it is only work space.")
                    .arg(check.name);
}

}  // namespace

VariantCheck::VariantCheck(Workspace& workspace, BufferSearch& search, const Workload& workload)
    : workspace_(workspace), search_(search), workload_(workload), parts_(workspace, search) {}

layout::Search VariantCheck::describe(const Buffer& buffer, layout::Test test) const {
  layout::Search search = BufferSearch::describe(buffer, test);
  const auto marks = marks_.find(buffer.index);
  if (marks != marks_.end()) search.marks = marks->second->span().address;
  return search;
}

Attempt<DeviceAddress> VariantCheck::marksFor(const Buffer& buffer) {
  if (!marks_.contains(buffer.index)) {
    auto marks = workspace_.device().allocate({buffer.count});
    KERNELPAD_TRY(marks);
    marks_[buffer.index] = std::move(*marks);
  }
  return marks_[buffer.index]->span().address;
}

Attempt<bool> VariantCheck::markPoisoned() {
  const Attempt<QSet<qsizetype>> reached = reachedBuffers(workspace_, search_, workload_);
  KERNELPAD_TRY(reached);
  reached_ = *reached;
  for (const Buffer& buffer : workspace_.buffers()) {
    if (!buffer.livePoisoned || buffer.declared.scratch) continue;
    const layout::Search search = describe(buffer, layout::Test::Poisoned);
    const Attempt<Matches> poisoned = search_.find(search);
    KERNELPAD_TRY(poisoned);
    // A kernel may come by a pointer in a way that no search shows.
    if (poisoned->count < buffer.count) reached_.insert(buffer.index);
    const Attempt<bool> inPart = parts_.suspects(buffer);
    KERNELPAD_TRY(inPart);
    if ((poisoned->count == 0 && !*inPart) ||
        !(buffer.declared.expectLine || reached_.contains(buffer.index)))
      continue;
    KERNELPAD_TRY(marksFor(buffer).and_then(
        [&](DeviceAddress marks) { return search_.mark(search, marks); }));
  }
  return !marks_.empty();
}

Attempt<void> VariantCheck::confirmPoisoned() {
  ranTwice_ = true;
  for (const Buffer& buffer : workspace_.buffers()) {
    if (!marks_.contains(buffer.index)) continue;
    layout::Search search = describe(buffer, layout::Test::MarkedAndPoisoned);
    search.poison = buffer.poison(true);
    KERNELPAD_TRY(parts_.isSuspect(buffer) ? parts_.mark(buffer, search.marks)
                                           : search_.mark(search, search.marks));
  }
  return {};
}

/// Work space of only one of the two variants, and inputs that both left alone, say nothing of the
/// result.
Attempt<bool> VariantCheck::isComparable(Buffer& buffer, Examined& examined) {
  if (examined.changed && buffer.leftAloneByReference) buffer.want = buffer.initial;
  if (!buffer.want || !reached_.contains(buffer.index)) return false;
  const bool structs = membersOf(buffer).isEmpty();
  if (examined.changed && !structs) return true;
  const Attempt<Matches> different = search_.find(describe(buffer, layout::Test::Different));
  KERNELPAD_TRY(different);
  examined.bytesDiffer = structs && different->count > 0;
  return !examined.bytesDiffer && (examined.changed || different->count > 0);
}

Attempt<void> VariantCheck::examine(Buffer& buffer, const QString& reference) {
  Examined& examined = examined_[buffer.index];
  BufferCheck& check = examined.check = {buffer.declared.name, dimensionsOf(buffer.shape)};
  const layout::Search marked = describe(buffer, layout::Test::Marked);
  if (marked.marks != 0) {
    const Attempt<Matches> unwritten = search_.find(marked, kListedElements);
    KERNELPAD_TRY(unwritten);
    check.unwrittenCount = unwritten->count;
    check.firstUnwritten = unwritten->first;
    KERNELPAD_TRY(parts_.nameMissing(buffer, check));
  }
  examined.changed = true;
  if (!buffer.declared.expectLine) {
    const Attempt<bool> changed =
        buffer.initial
            ? search_.changed(buffer)
            : Attempt<bool>(reached_.contains(buffer.index) && check.unwrittenCount < buffer.count);
    KERNELPAD_TRY(changed);
    examined.changed = *changed;
    if (*changed) reached_.insert(buffer.index);
    if (buffer.want && !buffer.leftAloneByReference && !reached_.contains(buffer.index))
      examined.writtenOnlyBy = reference;
    const Attempt<bool> comparable =
        reference.isEmpty() ? Attempt<bool>(false) : isComparable(buffer, examined);
    KERNELPAD_TRY(comparable);
    if (*comparable || examined.bytesDiffer) check.reference = reference;
    if (!*comparable) return {};
  }
  examined.comparison =
      std::make_unique<BufferComparison>(workspace_, search_, buffer, marked.marks);
  KERNELPAD_TRY(examined.comparison->measure());
  return conclude(buffer);
}

Attempt<void> VariantCheck::conclude(const Buffer& buffer) {
  Examined& examined = examined_[buffer.index];
  BufferCheck& check = examined.check;
  const Attempt<QStringList> warnings = examined.comparison->describe(check);
  KERNELPAD_TRY(warnings);
  qint64 missing = check.unwrittenCount;
  if (missing > 0 && !check.reference.isEmpty()) {  // the reference may have left them too
    const auto different = search_.find(describe(buffer, layout::Test::MarkedAndDifferent));
    KERNELPAD_TRY(different);
    missing = different->count;
  }
  check.passed = check.passed && missing == 0;
  examined.warnings = check.passed ? *warnings : QStringList();
  return {};
}

/// A file with `expect` lines has said which buffers decide the verdict.
bool VariantCheck::decidesVerdict(const Buffer& buffer) const {
  return buffer.declared.expectLine || !workspace_.program().hasExpectations();
}

Attempt<void> VariantCheck::settleDoubts(const PerturbedRuns::Launcher& launcher) {
  QList<const Buffer*> outputs;
  QList<const Buffer*> doubtful;
  for (const Buffer& buffer : workspace_.buffers()) {
    const auto examined = examined_.find(buffer.index);
    const bool doubted = examined != examined_.end() && examined->second.comparison &&
                         examined->second.comparison->hasDoubts();
    if (doubted) doubtful.append(&buffer);
    if (doubted || examined == examined_.end() || examined->second.changed) outputs.append(&buffer);
  }
  PerturbedRuns runs(workspace_, search_, launcher);
  if (doubtful.isEmpty() || !runs.haveInputs()) {
    for (const Buffer* buffer : std::as_const(doubtful)) {
      examined_[buffer->index].comparison->weighDoubts();
      KERNELPAD_TRY(conclude(*buffer));
    }
    return {};
  }
  KERNELPAD_TRY(runs.save(outputs));
  Attempt<void> settled;
  for (const Buffer* buffer : std::as_const(doubtful)) {
    if (settled) settled = examined_[buffer->index].comparison->settleDoubts(runs);
  }
  if (!workspace_.device().usable()) return settled;
  KERNELPAD_TRY(runs.restore(ranTwice_));
  for (const Buffer* buffer : std::as_const(doubtful)) KERNELPAD_TRY(conclude(*buffer));
  return settled;
}

void VariantCheck::report(const Buffer& buffer, VariantResult& result) const {
  const Examined& examined = examined_.at(buffer.index);
  const BufferCheck& check = examined.check;
  const auto warn = [&](const QString& message) {
    result.add({.message = message,
                .line = buffer.declared.expectLine.value_or(buffer.declared.line),
                .warning = true});
  };
  if (check.compared && decidesVerdict(buffer)) {
    result.checks.append(check);
    std::ranges::for_each(examined.warnings, warn);
    if (buffer.tolerance.form == layout::ToleranceForm::Within &&
        isInteger(buffer.shape.element.scalar))
      result.notes.append(check.name +
                          " holds integers, which must match exactly whatever follows within. Use "
                          "atol to allow more.");
    if (const QString hint = examined.comparison->hintOn(check.name);
        !check.passed && !hint.isEmpty())
      result.notes.append(hint);
    return;
  }
  if (examined.changed) result.unchecked.append(check.name);
  if (check.unwrittenCount > 0 || (examined.bytesDiffer && decidesVerdict(buffer))) {
    result.checks.append({.name = check.name,
                          .dimensions = check.dimensions,
                          .unwrittenCount = check.unwrittenCount,
                          .firstUnwritten = check.firstUnwritten});
  }
  if (examined.bytesDiffer) {
    warn(QString("%1 differs from variant %2's in its bytes, and only structs of numbers can be "
                 "compared within a tolerance.")
             .arg(check.name, check.reference));
  } else if (!check.passed) {
    warn(disagreementIn(check));
  } else if (check.compared) {
    result.notes.append(
        QString("%1 agrees with what variant %2 left there.").arg(check.name, check.reference));
  } else if (!examined.writtenOnlyBy.isEmpty()) {
    result.notes.append(QString("Variant %1 also writes %2, to which this one has no pointer.")
                            .arg(examined.writtenOnlyBy, check.name));
  }
}

Attempt<void> VariantCheck::judge(VariantResult& result, const QString& reference,
                                  const PerturbedRuns::Launcher& launcher) {
  for (Buffer& buffer : workspace_.buffers()) {
    if (!buffer.declared.scratch) KERNELPAD_TRY(examine(buffer, reference));
  }
  // What goes wrong on other inputs than the file's is no fault of the variant's.
  if (const Attempt<void> settled = settleDoubts(launcher); !settled)
    result.notes.append(
        "A run with slightly changed inputs was to show whether the errors come from terms that "
        "cancel, and it failed: " +
        settled.error().message);
  bool everyComparisonMade = true;
  for (const Buffer& buffer : workspace_.buffers()) {
    if (buffer.declared.scratch) continue;
    report(buffer, result);
    if (examined_[buffer.index].bytesDiffer && decidesVerdict(buffer)) everyComparisonMade = false;
  }
  judgeCounts(workspace_, result);
  if (!std::ranges::all_of(result.checks, &BufferCheck::passed) || !result.unmet.isEmpty()) {
    result.verdict = Verdict::Wrong;
  } else if (everyComparisonMade && std::ranges::any_of(result.checks, &BufferCheck::compared)) {
    result.verdict = Verdict::Correct;
  }
  return {};
}

Attempt<const Allocation*> VariantCheck::marksOf(const Buffer& buffer) {
  const auto examined = examined_.find(buffer.index);
  if (examined != examined_.end() && examined->second.check.wrongCount > 0 &&
      !std::exchange(examined->second.wrongElementsMarked, true)) {
    KERNELPAD_TRY(marksFor(buffer).and_then(
        [&](DeviceAddress marks) { return examined->second.comparison->markWrong(marks); }));
  }
  return marks_.contains(buffer.index) ? marks_[buffer.index].get() : nullptr;
}

Attempt<void> VariantCheck::keepAsReference() {
  for (Buffer& buffer : workspace_.buffers()) {
    if (buffer.declared.expectLine || buffer.declared.scratch || !reached_.contains(buffer.index))
      continue;
    buffer.want.reset();
    buffer.leftAloneByReference = buffer.initial && !examined_[buffer.index].changed;
    if (buffer.leftAloneByReference) continue;
    auto want = workspace_.allocateCopy(buffer);
    // With no room for it, the buffer is still named as unchecked.
    if (!want && !decidesVerdict(buffer)) continue;
    KERNELPAD_TRY(want);
    buffer.want = std::move(*want);
    KERNELPAD_TRY(workspace_.device().copy(buffer.want->span().address, buffer.live->span()));
  }
  return {};
}

}  // namespace kernelpad

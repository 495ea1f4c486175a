#include "core/run/variant_check.h"

#include <cmath>

#include "core/base/units.h"
#include "core/data/element_text.h"
#include "core/run/own_launch.h"

namespace kernelpad {
namespace {

constexpr qsizetype kListedElements = 8;

/// What a `require` line asks for, in words; empty if the count meets it.
QString unmetDemand(double counted, const QString& relation, double limit) {
  const auto text = [](double number) {
    return number == std::floor(number) && number < 0x1p62
               ? units::count(static_cast<qint64>(number))
               : QString::number(number);
  };
  if (relation == "==") return counted == limit ? QString() : "must be " + text(limit);
  if (relation == ">=")
    return counted >= limit ? QString() : "must be " + text(std::ceil(limit)) + " at least";
  return counted <= limit ? QString() : "may be " + text(std::floor(limit)) + " at most";
}

}  // namespace

VariantCheck::VariantCheck(Workspace& workspace, BufferSearch& search,
                           const QList<Launch>& launches)
    : workspace_(workspace), search_(search), launches_(launches) {}

layout::Search VariantCheck::describe(const Buffer& buffer, layout::Test test) const {
  layout::Search search = BufferSearch::describe(buffer, test);
  const auto marks = marks_.find(buffer.index);
  if (marks != marks_.end()) search.marks = marks->second->span().address;
  return search;
}

Attempt<bool> VariantCheck::markPoisoned() {
  for (const Buffer& buffer : workspace_.buffers()) {
    if (buffer.initial || !(buffer.declared.expectLine || buffer.isPassedTo(launches_))) continue;
    const Attempt<Matches> poisoned = search_.find(describe(buffer, layout::Test::Poisoned));
    KERNELPAD_TRY(poisoned);
    if (poisoned->count == 0) continue;
    auto marks = workspace_.device().allocate({buffer.count});
    KERNELPAD_TRY(marks);
    marks_[buffer.index] = std::move(*marks);
    KERNELPAD_TRY(search_.mark(describe(buffer, layout::Test::Poisoned), false));
  }
  return !marks_.empty();
}

Attempt<void> VariantCheck::confirmPoisoned() {
  for (const Buffer& buffer : workspace_.buffers()) {
    if (!marks_.contains(buffer.index)) continue;
    layout::Search search = describe(buffer, layout::Test::Poisoned);
    search.poison = buffer.poison(true);
    KERNELPAD_TRY(search_.mark(search, true));
  }
  return {};
}

Attempt<QString> VariantCheck::textAt(const Allocation& memory, const Buffer& buffer,
                                      qint64 index) {
  const layout::ElementType& type = buffer.shape.element;
  const qint64 offset = index * type.bytes;
  const auto bytes = workspace_.device().download({memory.span().address + offset, type.bytes});
  KERNELPAD_TRY(bytes);
  const bool unwritten = &memory == buffer.want.get() && *bytes == buffer.unwrittenByReference();
  return unwritten ? QString("nothing written") : elementText(*bytes, type);
}

Attempt<void> VariantCheck::compare(const Buffer& buffer, BufferCheck& check) {
  layout::Search search = describe(buffer, layout::Test::Wrong);
  if (buffer.tolerance) {
    const Attempt<double> magnitude = search_.magnitude(search);
    KERNELPAD_TRY(magnitude);
    search.magnitude = *magnitude;
    check.allowance = *buffer.tolerance * *magnitude;
  }
  const Attempt<Matches> wrong = search_.find(search, kListedElements);
  KERNELPAD_TRY(wrong);
  check.wrongCount = wrong->count;
  if (wrong->count > 0) unmarked_[buffer.index] = search;
  for (const qint64 index : wrong->first) {
    const Attempt<QString> got = textAt(*buffer.live, buffer, index);
    const Attempt<QString> wanted = textAt(*buffer.want, buffer, index);
    KERNELPAD_TRY(got);
    KERNELPAD_TRY(wanted);
    check.firstWrong.append({index, *got, *wanted});
  }

  qint64 missing = check.unwrittenCount;
  if (missing > 0 && !check.reference.isEmpty()) {  // the first variant may have left them too
    const auto different = search_.find(describe(buffer, layout::Test::MarkedAndDifferent));
    KERNELPAD_TRY(different);
    missing = different->count;
  }
  check.compared = true;
  check.tolerance = buffer.tolerance;
  check.passed = check.wrongCount == 0 && missing == 0;
  return {};
}

Attempt<std::optional<BufferCheck>> VariantCheck::checkBuffer(const Buffer& buffer,
                                                              const QString& reference,
                                                              QStringList& notes) {
  BufferCheck check{buffer.declared.name, dimensionsOf(buffer.shape)};
  if (marks_.contains(buffer.index)) {
    const auto unwritten = search_.find(describe(buffer, layout::Test::Marked), kListedElements);
    KERNELPAD_TRY(unwritten);
    check.unwrittenCount = unwritten->count;
    check.firstUnwritten = unwritten->first;
  }

  bool comparable = buffer.want != nullptr;
  if (!reference.isEmpty() && comparable) {
    // Scratch space of only one variant, and inputs that both left alone, say nothing of the
    // result.
    const auto different = search_.find(describe(buffer, layout::Test::Different));
    const Attempt<bool> changed = buffer.initial
                                      ? search_.changed(buffer)
                                      : Attempt<bool>(check.unwrittenCount < buffer.count);
    KERNELPAD_TRY(different);
    KERNELPAD_TRY(changed);
    comparable = buffer.isPassedTo(launches_) && (*changed || different->count > 0);
    if (comparable && different->count > 0 &&
        buffer.shape.element.scalar == layout::Scalar::Opaque) {
      notes.append(
          QString("%1 differs from variant %2's in its bytes, and structs cannot be compared "
                  "within a tolerance.")
              .arg(check.name, reference));
      return check;
    }
    check.reference = reference;
  }
  if (comparable) KERNELPAD_TRY(compare(buffer, check));
  if (comparable && buffer.declared.hasTolerance && !buffer.tolerance) {
    notes.append(check.name + " holds integers, which must match exactly whatever the tolerance.");
  }
  return comparable || check.unwrittenCount > 0 ? std::optional(check) : std::nullopt;
}

void VariantCheck::judgeCounts(VariantResult& result) const {
  const QList<ProgramRequirement>& requirements = workspace_.program().requirements;
  if (!result.profile && !requirements.isEmpty())
    result.notes.append("Only the simulator checks the require lines.");
  for (qsizetype at = 0; result.profile && at < requirements.size(); ++at) {
    const auto* named = std::ranges::find(kNamedCounts, requirements[at].count,
                                          [](const auto& each) { return each.first; });
    if (named == std::end(kNamedCounts)) continue;
    const qint64 counted = result.profile->total.*named->second;
    const QString demand = unmetDemand(static_cast<double>(counted), requirements[at].relation,
                                       workspace_.requiredCounts()[at]);
    if (demand.isEmpty()) continue;
    result.unmet.append(
        {Fault::Kind::Other,
         QString("%1 is %2, and %3.").arg(named->first, units::count(counted), demand),
         requirements[at].line});
  }
}

Attempt<void> VariantCheck::judge(VariantResult& result, const QString& reference) {
  bool everyComparisonMade = true;
  for (const Buffer& buffer : workspace_.buffers()) {
    const auto check = checkBuffer(buffer, reference, result.notes);
    KERNELPAD_TRY(check);
    if (!*check) continue;
    result.checks.append(**check);
    everyComparisonMade =
        everyComparisonMade && ((*check)->compared || (*check)->unwrittenCount > 0);
  }
  judgeCounts(result);
  if (!std::ranges::all_of(result.checks, &BufferCheck::passed) || !result.unmet.isEmpty()) {
    result.verdict = Verdict::Wrong;
  } else if (everyComparisonMade && std::ranges::any_of(result.checks, &BufferCheck::compared)) {
    result.verdict = Verdict::Correct;
  }
  return {};
}

Attempt<const Allocation*> VariantCheck::marksOf(const Buffer& buffer) {
  if (const auto search = unmarked_.extract(buffer.index)) {
    if (!marks_.contains(buffer.index)) {
      auto marks = workspace_.device().allocate({buffer.count});
      KERNELPAD_TRY(marks);
      marks_[buffer.index] = std::move(*marks);
    }
    KERNELPAD_TRY(search_.markWrong(search.mapped(), marks_[buffer.index]->span().address));
  }
  return marks_.contains(buffer.index) ? marks_[buffer.index].get() : nullptr;
}

Attempt<void> VariantCheck::keepAsReference() {
  for (Buffer& buffer : workspace_.buffers()) {
    if (!buffer.isPassedTo(launches_)) continue;
    auto want = workspace_.allocateCopy(buffer);
    KERNELPAD_TRY(want);
    buffer.want = std::move(*want);
    KERNELPAD_TRY(workspace_.device().copy(buffer.want->span().address, buffer.live->span()));
  }
  return {};
}

}  // namespace kernelpad

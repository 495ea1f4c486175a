#include "core/engine/execute/buffer_comparison.h"

#include "core/base/units.h"
#include "core/data/element_text.h"

namespace kernelpad {

BufferComparison::BufferComparison(Workspace& workspace, BufferSearch& search, const Buffer& buffer,
                                   DeviceAddress marks)
    : workspace_(workspace),
      search_(search),
      buffer_(buffer),
      marks_(marks),
      doubtsPass_(buffer.tolerance.form == layout::ToleranceForm::Within) {}

layout::Search BufferComparison::beyond(const layout::Allowance& allowance) const {
  layout::Search search = BufferSearch::describe(buffer_, layout::Test::Wrong);
  search.marks = marks_;
  search.excused = excused_ ? excused_->span().address : 0;
  search.allowance = allowance;
  return search;
}

layout::Search BufferComparison::wrongElements() const {
  return beyond(doubtsPass_ ? allowances_.wide : allowances_.narrow);
}

Attempt<void> BufferComparison::measure() {
  const layout::ElementType& type = buffer_.shape.element;
  layout::Search surveyed = beyond(notableLean(buffer_.tolerance, type));
  const Attempt<layout::Survey> survey = search_.survey(surveyed);
  KERNELPAD_TRY(survey);
  survey_ = *survey;
  allowances_ = allowancesFor(buffer_.tolerance, type, survey_);
  if (mayBeTooWide(allowances_, survey_)) {
    surveyed.widest = allowances_.least;
    const Attempt<layout::Survey> beyondLeast = search_.survey(surveyed);
    KERNELPAD_TRY(beyondLeast);
    allowances_ = narrowed(allowances_, *beyondLeast);
  }
  if (survey_.summary.largestError <= allowances_.narrow.absolute &&
      layout::isFinite(survey_.summary.largestError))
    return {};

  const Attempt<Matches> narrow = search_.find(beyond(allowances_.narrow));
  KERNELPAD_TRY(narrow);
  const bool alike = narrow->count == 0 || allowances_.wide.absolute == allowances_.narrow.absolute;
  const Attempt<Matches> wide = alike ? narrow : search_.find(beyond(allowances_.wide));
  KERNELPAD_TRY(wide);
  surelyWrong_ = wide->count;
  // They would only add a warning to a verdict that is already "wrong".
  const bool moot = surelyWrong_ > 0 && doubtsPass_;
  doubtful_ = moot ? 0 : narrow->count - wide->count;
  return {};
}

/// After a perturbed run. `excused` gets the new flags.
Attempt<void> BufferComparison::excuse(const PerturbedRuns& runs, DeviceAddress excused) {
  layout::Search search = passingCancellation(beyond(allowances_.narrow),
                                              buffer_.live->span().address, allowances_, survey_);
  search.got = runs.savedCopyOf(buffer_);
  const layout::Search noise = passingNoise(search, runs.inputSize());
  const Attempt<Matches> notNoise = search_.find(noise);
  KERNELPAD_TRY(notNoise);
  if (layout::isNoisy(surelyWrong_ + doubtful_ - notNoise->count, doubtful_))
    search.allowance.absolute = std::max(search.allowance.absolute, noise.widest.absolute);
  const Attempt<Matches> wrong = search_.find(search);
  KERNELPAD_TRY(wrong);
  search.test = layout::Test::NotWrong;
  KERNELPAD_TRY(search_.mark(search, excused));
  const qint64 left = wrong->count - surelyWrong_;
  cancelling_ += std::exchange(doubtful_, left) - left;
  return {};
}

Attempt<void> BufferComparison::settleDoubts(PerturbedRuns& runs) {
  // Once the verdict is sure, only the list of wrong elements is at stake.
  constexpr int kRunsForTheList = 2;
  auto flags = workspace_.device().allocate({buffer_.count});
  KERNELPAD_TRY(flags);
  const DeviceAddress out = (*flags)->span().address;
  likeIndices_ = runs.likeIndices();
  for (int run = 1;; ++run) {
    const qint64 before = doubtful_;
    KERNELPAD_TRY(runs.run(buffer_));
    KERNELPAD_TRY(excuse(runs, out));
    if (run == 1) excused_ = std::move(*flags);
    if ((surelyWrong_ > 0 && run == kRunsForTheList) ||
        !layout::isWorthPerturbingAgain(run, before, doubtful_))
      return {};
  }
}

Attempt<WrongElement> BufferComparison::elementAt(qint64 index) {
  const layout::ElementType& type = buffer_.shape.element;
  const auto bytesIn = [&](const Allocation& memory) {
    return workspace_.device().download({memory.span().address + index * type.bytes, type.bytes});
  };
  const Attempt<QByteArray> got = bytesIn(*buffer_.live);
  const Attempt<QByteArray> wanted = bytesIn(*buffer_.want);
  KERNELPAD_TRY(got);
  KERNELPAD_TRY(wanted);
  return WrongElement{index, elementText(*got, type),
                      *wanted == buffer_.unwrittenByReference() ? QString("nothing written")
                                                                : elementText(*wanted, type)};
}

Attempt<LargestError> BufferComparison::largestError() {
  const layout::Summary& summary = survey_.summary;
  const layout::ElementType& type = buffer_.shape.element;
  const Attempt<WrongElement> element = elementAt(summary.largestErrorAt / type.components);
  KERNELPAD_TRY(element);
  LargestError largest{element->index, element->got, element->wanted};
  if (!layout::isFinite(summary.largestError)) return largest;
  largest.absolute = summary.largestError;
  const double wanted = std::abs(layout::valueOf(summary.largestErrorWanted, type));
  if (summary.largestError == 0) {
    largest.relative = 0;
  } else if (layout::isFinite(summary.largestError / wanted)) {
    largest.relative = summary.largestError / wanted;
  }
  return largest;
}

QString BufferComparison::hintOn(const QString& name) const {
  if (surelyWrong_ == 0 && doubtful_ > 0)
    return "The errors in " + name +
           " are small beside its largest values, but not beside their own. If they come from "
           "terms that cancel, allow them with atol on an expect line.";
  if (surelyWrong_ > 0 && mayBeRounding(buffer_.tolerance, buffer_.shape.element, survey_))
    return "The errors in " + name +
           " are small. If they are the rounding of a very long sum, allow them with rtol on an "
           "expect line; if they come from terms that cancel, with atol.";
  return {};
}

/// Whether the buffer's first contents would pass, though others are wanted.
Attempt<bool> BufferComparison::passesUntouched() {
  if (!buffer_.initial || !buffer_.declared.expectLine || !isReal(buffer_.shape.element))
    return false;
  layout::Search search = wrongElements();
  search.got = buffer_.initial->span().address;
  search.excused = 0;
  const Attempt<Matches> wrong = search_.find(search);
  KERNELPAD_TRY(wrong);
  if (wrong->count > 0) return false;
  search.allowance = {};
  return search_.find(search).map([](const Matches& differing) { return differing.count > 0; });
}

/// The gravest doubt about what the tolerance lets pass, or nothing.
Attempt<QString> BufferComparison::doubtOn(const BufferCheck& check) {
  const layout::ElementType& type = buffer_.shape.element;
  if (doubtful_ > 0) {
    const Attempt<WrongElement> first =
        search_.find(beyond(allowances_.narrow), 1).and_then([this](const Matches& hidden) {
          return elementAt(hidden.first.value(0));
        });
    KERNELPAD_TRY(first);
    return QString(
               "The tolerance hides errors in %1 of %2: %3 is %4, and %5 is wanted. Large "
               "values elsewhere in it let every element be off by %6. Say what is allowed "
               "with rtol and atol.")
        .arg(units::counted(doubtful_, "element"), check.name, check.elementName(first->index),
             first->got, first->wanted, QString::number(check.allowance, 'g', 3));
  }
  if (cancelling_ > 0 && !doubtsPass_ && !likeIndices_.isEmpty()) {
    return QString(
               "The errors in %1 of %2 pass as terms that cancel. But %3 holds whole numbers, and "
               "if those are indices the errors may be real. Say what is allowed with rtol and "
               "atol.")
        .arg(units::counted(cancelling_, "element"), check.name, likeIndices_);
  }
  if (wantsNoNumber(buffer_.tolerance, survey_))
    return "The check of " + check.name +
           " means little: every wanted value is NaN or infinite. If that is meant, end its expect "
           "line with \"ulps 0\".";
  const QString tooLoose =
      "The check of " + check.name + " is too loose to mean much: it would pass if ";
  if (letsZerosPass(allowances_.wide, survey_, type))
    return tooLoose + "every element were 0, though the wanted values reach " +
           QString::number(survey_.summary.largestWanted, 'g', 3) + ". Tighten its tolerance.";
  const Attempt<bool> untouched = passesUntouched();
  KERNELPAD_TRY(untouched);
  if (*untouched)
    return tooLoose +
           "the kernel left it as it starts. Tighten its tolerance, or make the change larger.";
  const layout::Lean lean = leanOf(survey_, type);
  if (lean.way == nullptr || cancelling_ > 0) return QString();
  const auto differing = static_cast<qint64>(survey_.summary.slightlyOff);
  const auto leaning = static_cast<qint64>(lean.count);
  return QString(
             "The errors in %1 are small, but lean one way: %2 %3 values that differ are %4. "
             "Rounding usually errs both ways, so look for a missing term or a wrong constant.")
      .arg(check.name, leaning == differing ? "all" : units::count(leaning) + " of the",
           units::count(differing), lean.way);
}

Attempt<QStringList> BufferComparison::warningsOn(const BufferCheck& check) {
  const Attempt<QString> doubt = doubtOn(check);
  KERNELPAD_TRY(doubt);
  QStringList warnings(doubt->isEmpty() ? 0 : 1, *doubt);
  if (buffer_.firstUnfit)
    warnings << "The expect line's value for " + check.elementName(*buffer_.firstUnfit) +
                    " does not fit the buffer's type, so a kernel that overflows passes. Use a "
                    "wider type, or cast the value if it is meant to overflow.";
  return warnings;
}

Attempt<QStringList> BufferComparison::describe(BufferCheck& check) {
  const layout::Search wrong = wrongElements();
  const layout::ToleranceForm form = buffer_.tolerance.form;
  check.compared = true;
  check.allowance = wrong.allowance.absolute;
  if (form == layout::ToleranceForm::Ulps) {
    check.ulps = wrong.allowance.ulps;
  } else if (isReal(buffer_.shape.element) || form == layout::ToleranceForm::Close) {
    check.tolerance = wrong.allowance.relative;
  }
  check.cancellingCount = doubtsPass_ ? 0 : cancelling_;
  check.wrongCount = surelyWrong_ + (doubtsPass_ ? 0 : doubtful_);
  check.passed = check.wrongCount == 0;
  if (survey_.summary.compared > 0) {
    const Attempt<LargestError> largest = largestError();
    KERNELPAD_TRY(largest);
    check.largestError = *largest;
  }
  check.firstWrong.clear();
  if (check.passed) return warningsOn(check);

  const Attempt<Matches> listed = search_.find(wrong, kListedElements);
  KERNELPAD_TRY(listed);
  for (const qint64 index : listed->first) {
    const Attempt<WrongElement> element = elementAt(index);
    KERNELPAD_TRY(element);
    check.firstWrong.append(*element);
  }
  return QStringList();
}

}  // namespace kernelpad

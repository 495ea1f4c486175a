#include "core/engine/execute/member_comparison.h"

#include "core/base/units.h"

namespace kernelpad {

Attempt<ElementPair> ElementPair::fetch(Device& device, const Buffer& buffer, qint64 index) {
  const qint64 bytes = buffer.shape.element.bytes;
  const Attempt<QByteArray> got =
      device.download({buffer.live->span().address + index * bytes, bytes});
  const Attempt<QByteArray> wanted =
      device.download({buffer.want->span().address + index * bytes, bytes});
  KERNELPAD_TRY(got);
  KERNELPAD_TRY(wanted);
  return ElementPair{index, *got, *wanted};
}

WrongElement ElementPair::inWords(const Buffer& buffer, const ScalarTest& matters) const {
  const auto textOf = [&](QByteArrayView bytes) {
    const Members& members = buffer.declared.members;
    return members.isEmpty() ? elementText(bytes, buffer.shape.element)
                             : structText(members, std::bind_front(scalarText, bytes), matters);
  };
  return {index, textOf(got),
          wanted == buffer.unwrittenByReference() ? QString("nothing written") : textOf(wanted)};
}

MemberComparison::MemberComparison(Workspace& workspace, BufferSearch& search, const Buffer& buffer,
                                   Member member, DeviceAddress marks)
    : workspace_(workspace),
      search_(search),
      buffer_(buffer),
      member_(std::move(member)),
      type_(typeOf(member_, buffer.shape.element.bytes)),
      tolerance_(member_.name.isEmpty() ? buffer.tolerance
                                        : toleranceOfMember(buffer.tolerance, type_)),
      marks_(marks),
      doubtsPass_(tolerance_.form == layout::ToleranceForm::Within) {}

QString MemberComparison::titleIn(const QString& buffer) const {
  return member_.name.isEmpty() ? buffer : buffer + "[]." + member_.name;
}

layout::Search MemberComparison::beyond(const layout::Allowance& allowance) const {
  layout::Search search = BufferSearch::describe(buffer_, layout::Test::Wrong);
  search.element = type_;
  search.marks = marks_;
  search.excused = excused_ ? excused_->span().address : 0;
  search.allowance = allowance;
  return search;
}

layout::Search MemberComparison::wrongElements() const {
  return beyond(doubtsPass_ ? allowances_.wide : allowances_.narrow);
}

bool MemberComparison::goesBySteps() const {
  return isFp8(type_) && tolerance_.form == layout::ToleranceForm::Usual;
}

Attempt<void> MemberComparison::measure() {
  layout::Search surveyed = beyond(notableLean(tolerance_, type_));
  const Attempt<layout::Survey> survey = search_.survey(surveyed);
  KERNELPAD_TRY(survey);
  survey_ = *survey;
  allowances_ = allowancesFor(tolerance_, type_, survey_);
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
  if (surelyWrong_ == 0 || !goesBySteps()) return {};
  return search_.find(beyond({0, 0, 1})).map([this](const Matches& further) {
    offByOneStep_ = further.count == 0;
  });
}

/// After a perturbed run. `excused` gets the new flags.
Attempt<void> MemberComparison::excuse(const PerturbedRuns& runs, DeviceAddress excused) {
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

Attempt<void> MemberComparison::settleDoubts(PerturbedRuns& runs) {
  // Once the verdict is sure, only the list of wrong elements is at stake.
  constexpr int kRunsForTheList = 2;
  auto flags = workspace_.device().allocate({buffer_.count});
  KERNELPAD_TRY(flags);
  const DeviceAddress out = (*flags)->span().address;
  likeIndices_ = runs.likeIndices();
  for (int run = 1;; ++run) {
    const qint64 before = doubtful_;
    KERNELPAD_TRY(runs.run(type_));
    KERNELPAD_TRY(excuse(runs, out));
    if (run == 1) excused_ = std::move(*flags);
    if ((surelyWrong_ > 0 && run == kRunsForTheList) ||
        !layout::isWorthPerturbingAgain(run, before, doubtful_))
      return {};
  }
}

Attempt<LargestError> MemberComparison::largestError() {
  const layout::Summary& summary = survey_.summary;
  const Attempt<ElementPair> pair =
      ElementPair::fetch(workspace_.device(), buffer_, summary.largestErrorAt / type_.components);
  KERNELPAD_TRY(pair);
  const WrongElement element = pair->inWords(buffer_);
  LargestError largest{element.index, element.got, element.wanted};
  if (!member_.name.isEmpty()) {
    const qint64 scalar = summary.largestErrorAt % type_.components;
    largest.got = scalarText(pair->got, member_, scalar);
    largest.wanted = scalarText(pair->wanted, member_, scalar);
    largest.member = member_.nameOfScalar(scalar);
  }
  if (!layout::isFinite(summary.largestError)) return largest;
  largest.absolute = summary.largestError;
  const double wanted = std::abs(layout::valueOf(summary.largestErrorWanted, type_));
  if (summary.largestError == 0) {
    largest.relative = 0;
  } else if (layout::isFinite(summary.largestError / wanted)) {
    largest.relative = summary.largestError / wanted;
  }
  return largest;
}

QString MemberComparison::hintOn(const QString& buffer) const {
  const QString name = titleIn(buffer);
  if (offByOneStep_)
    return "No value in " + name +
           " is off by more than one step, but too many are for chance. Look for a wrong scale or "
           "rounding, or allow it with \"ulps 1\" on an expect line.";
  if (surelyWrong_ == 0 && doubtful_ > 0)
    return "The errors in " + name +
           " are small beside its largest values, but not beside their own. If they come from "
           "terms that cancel, allow them with atol on an expect line.";
  if (surelyWrong_ > 0 && mayBeRounding(tolerance_, type_, survey_))
    return "The errors in " + name +
           " are small. If they are the rounding of a very long sum, allow them with rtol on an "
           "expect line; if they come from terms that cancel, with atol.";
  return {};
}

/// Whether the buffer's first contents would pass, though others are wanted.
Attempt<bool> MemberComparison::passesUntouched() {
  if (!buffer_.initial || !buffer_.declared.expectLine || !isReal(type_)) return false;
  layout::Search search = wrongElements();
  search.got = buffer_.initial->span().address;
  search.excused = 0;
  const Attempt<Matches> wrong = search_.find(search);
  KERNELPAD_TRY(wrong);
  if (wrong->count > 0) return false;
  search.allowance = {};
  return search_.find(search).map([](const Matches& differing) { return differing.count > 0; });
}

Attempt<QString> MemberComparison::doubtOn(const BufferCheck& check) {
  const QString name = titleIn(check.name);
  if (doubtful_ > 0) {
    const Attempt<WrongElement> first =
        search_.find(beyond(allowances_.narrow), 1).and_then([this](const Matches& hidden) {
          return ElementPair::fetch(workspace_.device(), buffer_, hidden.first.value(0))
              .map([this](const ElementPair& pair) { return pair.inWords(buffer_); });
        });
    KERNELPAD_TRY(first);
    return QString(
               "The tolerance hides errors in %1 of %2: %3 is %4, and %5 is wanted. Large "
               "values elsewhere in it let every element be off by %6. Say what is allowed "
               "with rtol and atol.")
        .arg(units::counted(doubtful_, "element"), name, check.elementName(first->index),
             first->got, first->wanted,
             QString::number(wrongElements().allowance.absolute, 'g', 3));
  }
  if (cancelling_ > 0 && !doubtsPass_ && !likeIndices_.isEmpty()) {
    return QString(
               "The errors in %1 of %2 pass as terms that cancel. But %3 holds whole numbers, and "
               "if those are indices the errors may be real. Say what is allowed with rtol and "
               "atol.")
        .arg(units::counted(cancelling_, "element"), name, likeIndices_);
  }
  if (wantsNoNumber(tolerance_, survey_))
    return "The check of " + name +
           " means little: every wanted value is NaN or infinite. If that is meant, end its expect "
           "line with \"ulps 0\".";
  const QString tooLoose = "The check of " + name + " is too loose to mean much: it would pass if ";
  if (letsZerosPass(allowances_.wide, survey_, type_))
    return tooLoose + "every element were 0, though the wanted values reach " +
           QString::number(survey_.summary.largestWanted, 'g', 3) + ". Tighten its tolerance.";
  const Attempt<bool> untouched = passesUntouched();
  KERNELPAD_TRY(untouched);
  if (*untouched)
    return tooLoose +
           "the kernel left it as it starts. Tighten its tolerance, or make the change larger.";
  const layout::Lean lean = leanOf(survey_, type_);
  if (lean.way == nullptr || cancelling_ > 0) return QString();
  const auto differing = static_cast<qint64>(survey_.summary.slightlyOff);
  const auto leaning = static_cast<qint64>(lean.count);
  return QString(
             "The errors in %1 are small, but lean one way: %2 %3 values that differ are %4. "
             "Rounding usually errs both ways, so look for a missing term or a wrong constant.")
      .arg(name, leaning == differing ? "all" : units::count(leaning) + " of the",
           units::count(differing), lean.way);
}

Attempt<void> MemberComparison::describe(BufferCheck& check) {
  const layout::Allowance allowed = wrongElements().allowance;
  const layout::ToleranceForm form = tolerance_.form;
  check.allowance = allowed.absolute;
  check.ulps = check.tolerance = std::nullopt;
  if (form == layout::ToleranceForm::Ulps || goesBySteps()) {
    check.ulps = allowed.ulps;
  } else if (isReal(type_) || form == layout::ToleranceForm::Close) {
    check.tolerance = allowed.relative;
  }
  if (survey_.summary.compared == 0) return {};
  return largestError().map([&](const LargestError& largest) { check.largestError = largest; });
}

}  // namespace kernelpad

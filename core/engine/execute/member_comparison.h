#pragma once

#include "core/data/element_text.h"
#include "core/engine/execute/perturbed_runs.h"

namespace kernelpad {

/// One element as the variant left it, and as it is wanted.
struct ElementPair {
  qint64 index = 0;
  QByteArray got;
  QByteArray wanted;

  static Attempt<ElementPair> fetch(Device& device, const Buffer& buffer, qint64 index);
  /// A struct's text has those numbers of its long arrays for which `matters` holds.
  WrongElement inWords(const Buffer& buffer, const ScalarTest& matters = {}) const;
};

/// Compares one member of a buffer's elements, or the whole of plain ones, with its `want`.
class MemberComparison {
 public:
  /// It keeps references to the first three. `marks` has a byte for each element, set for the
  /// unwritten ones, or is 0.
  MemberComparison(Workspace& workspace, BufferSearch& search, const Buffer& buffer, Member member,
                   DeviceAddress marks);

  /// Comes first.
  Attempt<void> measure();
  /// Some errors would be right in values whose terms cancel, and wrong in any others.
  bool hasDoubts() const { return doubtful_ > 0; }
  /// Finds those values. The caller saves and restores the buffers.
  Attempt<void> settleDoubts(PerturbedRuns& runs);
  /// In its place, if there are no inputs to perturb.
  void weighDoubts() { doubtsPass_ = doubtsPass_ || mayBeZeroCrossings(survey_, doubtful_); }
  /// For a buffer that is wrong: how rounding might explain that, or nothing.
  QString hintOn(const QString& buffer) const;

  const Member& member() const { return member_; }
  qint64 wrongCount() const { return surelyWrong_ + (doubtsPass_ ? 0 : doubtful_); }
  qint64 cancellingCount() const { return doubtsPass_ ? 0 : cancelling_; }
  double errorSize() const { return survey_.summary.largestError; }
  /// Fills in what is allowed, and the largest error.
  Attempt<void> describe(BufferCheck& check);
  /// If it passes: the gravest doubt about what the tolerance lets pass, or nothing.
  Attempt<QString> doubtOn(const BufferCheck& check);
  /// The search that finds the wrong elements.
  layout::Search wrongElements() const;

 private:
  layout::Search beyond(const layout::Allowance& allowance) const;
  Attempt<void> excuse(const PerturbedRuns& runs, DeviceAddress excused);
  bool goesBySteps() const;
  QString titleIn(const QString& buffer) const;
  Attempt<LargestError> largestError();
  Attempt<bool> passesUntouched();

  Workspace& workspace_;
  BufferSearch& search_;
  const Buffer& buffer_;
  Member member_;
  layout::ElementType type_;
  layout::Tolerance tolerance_;
  DeviceAddress marks_;
  /// Doubtful elements only give a warning.
  bool doubtsPass_;
  layout::Survey survey_;
  layout::Allowances allowances_;
  /// Elements beyond the wide allowance, and those beyond only the narrow one.
  qint64 surelyWrong_ = 0;
  qint64 doubtful_ = 0;
  /// Those that were doubtful until a perturbed run explained them.
  qint64 cancelling_ = 0;
  /// Its fp8 values are wrong only because so many are a step off.
  bool offByOneStep_ = false;
  /// As PerturbedRuns::likeIndices(), once there has been such a run.
  QString likeIndices_;
  /// For Search::excused. Null until there has been a perturbed run.
  std::unique_ptr<Allocation> excused_;
};

}  // namespace kernelpad

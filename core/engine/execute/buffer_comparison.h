#pragma once

#include "core/engine/execute/perturbed_runs.h"

namespace kernelpad {

constexpr qsizetype kListedElements = 8;

/// Compares what a buffer holds with its `want`.
class BufferComparison {
 public:
  /// It keeps references to the first three. `marks` has a byte for each element, set for the
  /// unwritten ones, or is 0.
  BufferComparison(Workspace& workspace, BufferSearch& search, const Buffer& buffer,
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
  QString hintOn(const QString& name) const;

  /// Fills in all that the check says of the written elements, and returns what casts doubt on it
  /// if it passes, in sentences.
  Attempt<QStringList> describe(BufferCheck& check);
  /// The search that finds the wrong elements.
  layout::Search wrongElements() const;

 private:
  layout::Search beyond(const layout::Allowance& allowance) const;
  Attempt<void> excuse(const PerturbedRuns& runs, DeviceAddress excused);
  Attempt<WrongElement> elementAt(qint64 index);
  Attempt<LargestError> largestError();
  Attempt<bool> passesUntouched();
  Attempt<QString> doubtOn(const BufferCheck& check);
  Attempt<QStringList> warningsOn(const BufferCheck& check);

  Workspace& workspace_;
  BufferSearch& search_;
  const Buffer& buffer_;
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
  /// As PerturbedRuns::likeIndices(), once there has been such a run.
  QString likeIndices_;
  /// For Search::excused. Null until there has been a perturbed run.
  std::unique_ptr<Allocation> excused_;
};

}  // namespace kernelpad

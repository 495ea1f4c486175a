#pragma once

#include "core/engine/execute/member_comparison.h"

namespace kernelpad {

constexpr qsizetype kListedElements = 8;

/// Compares what a buffer holds with its `want`: a struct member by member, each by its own type.
class BufferComparison {
 public:
  /// It keeps references to the first three. `marks` has a byte for each element, set for the
  /// unwritten ones, or is 0.
  BufferComparison(Workspace& workspace, BufferSearch& search, const Buffer& buffer,
                   DeviceAddress marks);

  /// Comes first. The next four are as in MemberComparison.
  Attempt<void> measure();
  bool hasDoubts() const { return std::ranges::any_of(members_, &MemberComparison::hasDoubts); }
  Attempt<void> settleDoubts(PerturbedRuns& runs);
  void weighDoubts() { std::ranges::for_each(members_, &MemberComparison::weighDoubts); }
  QString hintOn(const QString& name) const;

  /// Fills in all that the check says of the written elements, and returns what casts doubt on it
  /// if it passes, in sentences.
  Attempt<QStringList> describe(BufferCheck& check);
  /// Writes a Mark for each element. `out` may be where the unwritten ones are marked.
  Attempt<void> markWrong(DeviceAddress out);

 private:
  Attempt<Matches> findWrong();
  Attempt<WrongElement> wrongElement(qint64 index);
  Attempt<QStringList> warningsOn(const BufferCheck& check);

  Workspace& workspace_;
  BufferSearch& search_;
  const Buffer& buffer_;
  std::vector<MemberComparison> members_;
};

}  // namespace kernelpad

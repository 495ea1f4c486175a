#pragma once

#include <map>

#include "core/engine/execute/buffer_search.h"
#include "core/model/result.h"

namespace kernelpad {

/// Finds the elements of which a variant wrote only a part. What is left of the poison in a small
/// member may well be the wanted value, so the comparison alone would not.
class UnwrittenMembers {
 public:
  /// It keeps references to both.
  UnwrittenMembers(Workspace& workspace, BufferSearch& search)
      : workspace_(workspace), search_(search) {}

  /// After the first run, for a buffer that started poisoned. True if only a second run can tell.
  Attempt<bool> suspects(const Buffer& buffer);
  bool isSuspect(const Buffer& buffer) const { return firstRuns_.contains(buffer.index); }
  /// After that run, for a suspect: marks each element with a number that kept the poison twice.
  Attempt<void> mark(const Buffer& buffer, DeviceAddress marks);
  /// Names the members that the check's first unwritten element lacks, unless that is all of them.
  Attempt<void> nameMissing(const Buffer& buffer, BufferCheck& check);

 private:
  layout::Search searchOf(const Buffer& buffer, const Member& member) const;

  Workspace& workspace_;
  BufferSearch& search_;
  /// What the first run left in each suspect, by its index.
  std::map<qsizetype, std::unique_ptr<Allocation>> firstRuns_;
};

}  // namespace kernelpad

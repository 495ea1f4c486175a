#pragma once

#include "core/assembly/listing.h"
#include "core/base/line_changes.h"

namespace kernelpad {

struct ComparedLine {
  using Change = LineChange::Kind;

  AssemblyLine line;
  Change change = Change::Same;

  bool operator==(const ComparedLine&) const = default;
};

/// The lines of `after`, among which those that only `before` has are put, with the fewest changes.
/// The numbers of registers and labels do not count, since one edit renumbers them all. Absent if
/// more than kMostChangedLines differ.
std::optional<QList<ComparedLine>> compare(const QList<AssemblyLine>& before,
                                           const QList<AssemblyLine>& after);

}  // namespace kernelpad

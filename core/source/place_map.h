#pragma once

#include "core/source/source_file.h"

namespace kernelpad {

/// Where a place of a text is once a part of that has been rewritten. After formatting it is at the
/// same character of the code, and after other changes on the same line and column.
class PlaceMap {
 public:
  /// `replaced` is in `before`, and `length` bytes stand for it in `after`.
  PlaceMap(QByteArray before, QByteArray after, SourceSpan replaced, qsizetype length);

  /// In bytes. With `forwards`, a place among spaces keeps to the code after them.
  qsizetype after(qsizetype place, bool forwards = false) const;

 private:
  qsizetype atSameCharacter(qsizetype place, bool forwards) const;
  qsizetype onSameLine(qsizetype place) const;

  QByteArray before_;
  QByteArray after_;
  SourceSpan replaced_;
  qsizetype length_;
  bool onlySpaces_;
};

}  // namespace kernelpad

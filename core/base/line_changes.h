#pragma once

#include <QStringList>

#include <optional>

namespace kernelpad {

constexpr int kMostChangedLines = 3000;

struct LineChange {
  enum class Kind { Same, Added, Removed };

  Kind kind = Kind::Same;
  /// In `before` for a line that is removed, and else in `after`.
  qsizetype index = 0;
};

/// The lines of `after`, among which those that only `before` has are put, with the fewest changes.
/// Absent if more than kMostChangedLines differ.
std::optional<QList<LineChange>> changesBetween(const QStringList& before,
                                                const QStringList& after);

}  // namespace kernelpad

#pragma once

#include "core/source/prose_lines.h"

/// Finds the hints in a lesson's explanation.
namespace kernelpad {

/// What follows the word, if the text starts as a hint does: "Hint 2", "**Hint:** Look", "First
/// hint". "Cache hints" and "Hints to the compiler" do not.
std::optional<QString> afterHintLabel(const QString& text);

/// Marks the lines of the hints, and gives those without their headings.
QStringList takeHints(const QList<ProseLine>& lines, QList<bool>& removed);

}  // namespace kernelpad

#pragma once

#include <QRegularExpression>
#include <QStringList>

/// The figures and formulas in a lesson's Markdown.
namespace kernelpad {

/// A match has a figure's `file` and `caption`, a formula within a line as `tex`, or one for a
/// `line` of its own. A match with none of those is code or an escape, and stays as it is.
const QRegularExpression& insetPattern();

/// Their paths, as they are written.
QStringList figuresIn(const QString& markdown);

}  // namespace kernelpad

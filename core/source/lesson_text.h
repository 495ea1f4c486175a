#pragma once

#include <QString>

namespace kernelpad {

/// A .cu file whose first comment explains it, in Markdown.
struct LessonText {
  /// Of its first heading; empty if it has none.
  QString title;
  /// Without the hint.
  QString explanation;
  /// Its section "Hint", with the heading; else empty.
  QString hint;
  /// What follows the comment.
  QString code;
  /// The whole file without the hint.
  QString copy;
};

/// The comment is a block, or plain // lines in a row.
LessonText splitLesson(const QString& text);

/// In hexadecimal. It changes with the code and the //> lines, and not with comments, layout or
/// `scratch` lines.
QByteArray codeDigestOf(const QString& text);

}  // namespace kernelpad

#pragma once

#include <QStringList>

namespace kernelpad {

/// An item of a list that starts with "[ ]".
struct LessonTask {
  /// Where its box stands in the explanation.
  qsizetype offset = 0;
  /// On one line, and still in Markdown.
  QString text;
  /// What follows "done:" in its comment. Empty if only the student can tick it.
  QString condition;

  static constexpr qsizetype kBoxLength = 3;
  bool operator==(const LessonTask&) const = default;
};

/// A .cu file that a comment at its top explains, in Markdown.
struct LessonText {
  /// Of its first heading; empty if it has none.
  QString title;
  /// Without the hints, and without the comments that are meant for Kernelpad.
  QString explanation;
  /// Each has a heading.
  QStringList hints;
  QList<LessonTask> tasks;
  /// What its "open:" comment names. Each may be empty.
  QString variant;
  QString pane;
  /// The file without that comment, or a licence above it.
  QString code;
  /// The whole file, without the hints or the lines that are only for Kernelpad.
  QString copy;
  /// In `copy`, from 1: where the comment starts, and the code after it.
  int commentLine = 1;
  int codeLine = 1;
  /// The comment is a block, and not // lines.
  bool block = false;
};

/// A comment is a block, or plain // lines in a row. The explanation is the first with a title, or
/// else the first at the top that is no licence. Hints are taken from all.
LessonText splitLesson(const QString& text);

/// In hexadecimal. It changes with the code and the //> lines, and not with comments, layout or
/// `scratch` lines.
QByteArray codeDigestOf(const QString& text);

}  // namespace kernelpad

#pragma once

#include <QRegularExpression>

#include "core/source/comment_text.h"

namespace kernelpad {

/// A line of a comment, read as Markdown.
struct ProseLine {
  QString text;
  /// It is in a block of code, where nothing is markup.
  bool fenced = false;
  /// Of a heading; else 0.
  int level = 0;
  QString heading;
  /// It is the row of dashes that makes a heading of the line above.
  bool underlines = false;

  bool blank() const { return text.trimmed().isEmpty(); }
  /// Matches if the line starts a task, and captures its box.
  QRegularExpressionMatch taskBox() const;
  /// Matches the start of a comment for Kernelpad, and captures its word: "done" or "open".
  QRegularExpressionMatch noteStart() const;
};

/// One for each of the comment's lines.
QList<ProseLine> proseOf(const CommentText& comment);

}  // namespace kernelpad

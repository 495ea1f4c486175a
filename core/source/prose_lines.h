#pragma once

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
};

/// One for each of the comment's lines.
QList<ProseLine> proseOf(const CommentText& comment);

}  // namespace kernelpad

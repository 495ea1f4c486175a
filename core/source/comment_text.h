#pragma once

#include <QString>

#include "core/source/source_file.h"

namespace kernelpad {

/// A block comment, or // comments on lines in a row, as the prose that it holds.
struct CommentText {
  struct Line {
    /// Without the slashes, stars and indentation that all lines have.
    QString text;
    /// In the file, with its line end, but without a block's /* and */.
    SourceSpan span;
  };

  QList<Line> lines;
  SourceSpan span;
  bool block = false;
  /// Only other comments stand before it.
  bool leading = false;
};

/// Those that start a line. //> lines are not among them.
QList<CommentText> commentsOf(const SourceFile& file);

/// Adds what takes these lines of the comment out of the file, and leaves all code as it is.
void removeLines(const SourceFile& file, const CommentText& comment, const QList<bool>& removed,
                 Splices& splices);

}  // namespace kernelpad

#pragma once

#include "core/source/source_file.h"

namespace kernelpad {

/// One //> line with its continuations.
struct DirectiveLine {
  /// Where `text` starts in the file.
  qsizetype offset = 0;
  /// The file's own bytes, with markers, comments and line ends as spaces: offsets still hold.
  QByteArray text;
};

QList<DirectiveLine> findDirectiveLines(const SourceFile& file, QList<Diagnostic>& diagnostics);

}  // namespace kernelpad

#pragma once

#include <QHash>

#include "core/model/compilation.h"

namespace kernelpad {

struct LogPlace {
  QString file;
  /// From 1, or 0 where the log gives none that a file could have.
  int line = 0;
};

/// One message of a compiler's log, in the compiler's own terms.
struct LogEntry {
  Diagnostic::Severity severity = Diagnostic::Severity::Error;
  QString message;
  std::optional<LogPlace> place;
  /// The line as the log repeats it, and the byte in it that the caret points at. NVRTC 11 has
  /// neither.
  QByteArray sourceLine;
  std::optional<qsizetype> caret;
  bool atEndOfSource = false;
  Diagnostic::Topic topic = Diagnostic::Topic::Other;
  /// For a message of ptxas's: the line in the PTX.
  std::optional<int> ptxLine;
  QStringList details;
  /// Where the templates that led to it were instantiated, innermost first.
  QList<LogPlace> chain;
};

QList<LogEntry> parseLog(const QByteArray& log);
/// Whether nvcc stopped because it could not find a header.
bool lacksHeader(const QByteArray& log);

/// What `ptxas -v` says of each kernel, by its symbol.
QHash<QByteArray, KernelResources> parseResources(const QByteArray& log);
/// Likewise the bytes of each function's own frame on the stack, without those of its calls.
QHash<QByteArray, qint64> parseStackFrames(const QByteArray& log);

}  // namespace kernelpad

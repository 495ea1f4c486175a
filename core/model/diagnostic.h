#pragma once

#include <QList>
#include <QString>

#include <optional>

#include "core/base/fields.h"

namespace kernelpad {

/// Puts `text` in place of `length` characters. Lines and columns are as in a Diagnostic.
struct Replacement {
  int line = 1;
  int column = 1;
  int length = 0;
  QString text;

  bool operator==(const Replacement&) const = default;
  KERNELPAD_FIELDS(line, column, length, text)
};

struct Diagnostic {
  enum class Severity { Error, Warning, Note };
  /// For the few that other code must tell apart.
  enum class Topic { Other, MissingHeader, HostCodeSetAside };

  Severity severity = Severity::Error;
  QString message;
  QString file;
  /// From 1.
  std::optional<int> line;
  /// From 1, in characters (code points).
  std::optional<int> column;
  /// How many characters to underline from the column.
  int length = 0;
  /// What to do about it, or empty.
  QString hint;
  /// The compiler's further lines, such as an instantiation chain.
  QStringList details;
  /// The edits that would mend it, in the order of the file, if they are known.
  QList<Replacement> fix;
  Topic topic = Topic::Other;

  bool operator==(const Diagnostic&) const = default;
  KERNELPAD_FIELDS(severity, message, file, line, column, length, hint, details, fix, topic)
};

QString severityName(Diagnostic::Severity severity);
bool hasErrors(const QList<Diagnostic>& diagnostics);

}  // namespace kernelpad

#pragma once

#include "core/source/source_set.h"

/// Where a name stands in a file, as far as tokens show it. Places are offsets in bytes.
namespace kernelpad {

struct NameUse {
  QByteArray name;
  /// It is in a //> line, which a C++ parser takes for a comment.
  bool inLine = false;
};

/// The name that this byte is in, or just after. Absent in prose, and for a line's own words.
std::optional<NameUse> nameAt(const SourceFile& file, qsizetype offset);

QList<qsizetype> usesInCode(const SourceFile& file, const QByteArray& name);
/// Without members, and words such as `launch` or a variant's name.
QList<qsizetype> usesInLines(const SourceFile& file, const QByteArray& name);

/// Those after "." or "->".
QList<qsizetype> memberUsesInLines(const SourceFile& file, const QByteArray& name);
/// The names of the macros whose bodies have it as no parameter of theirs, with where that is.
QList<std::pair<QByteArray, qsizetype>> usesInMacros(const Source& source, const QByteArray& name);
bool followsMemberAccess(Tokens tokens, size_t at);

/// By a `let`, a `buffer` or a view's line. Code cannot see these.
std::optional<qsizetype> declarationInLines(const SourceFile& file, const QByteArray& name);
/// By a `tune` line or a #define.
QList<qsizetype> macroDefinitions(const SourceFile& file, const QByteArray& name);
/// Those outside every function and class, which //> lines can name.
QList<qsizetype> outerDeclarations(const Source& source, const QByteArray& name);

}  // namespace kernelpad

#pragma once

#include <functional>

#include "core/source/source_file.h"

/// A submission's text, in a form in which the compiler cannot read a file of its own accord.
namespace kernelpad {

/// What stands in the place of a header's name.
struct IncludeRules {
  /// The name to write after #include, with its quotes or brackets, or why it is refused.
  std::function<tl::expected<QByteArray, QString>(const QString& name, bool quoted)> resolve;
  /// The value of a __has_include.
  std::function<bool(const QString& name, bool quoted)> finds;
};

/// The text with every line in its place, and without comments, //> lines, #line, control
/// characters and the pragmas that steer the compiler's messages. Each # line is one line of the
/// result.
tl::expected<QByteArray, Diagnostic> plainSubmissionText(const QString& name, const QString& text,
                                                         const IncludeRules& rules);

/// The last check of all that the compiler gets, which does not rest on where the lexer takes
/// strings to end. The only #include that passes names a header that starts with `headerPrefix`.
/// Nothing may be left that could ask whether a file exists.
std::optional<Diagnostic> findStrayDirective(const QList<SourceFile>& files,
                                             const QByteArray& headerPrefix);

}  // namespace kernelpad

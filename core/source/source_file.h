#pragma once

#include <map>

#include "core/model/diagnostic.h"
#include "core/source/lexer.h"

namespace kernelpad {

/// A run of bytes in a source file.
struct SourceSpan {
  qsizetype offset = 0;
  qsizetype length = 0;

  qsizetype end() const { return offset + length; }
  bool contains(qsizetype at) const { return at >= offset && at < end(); }
};

/// A file's UTF-8 text with its tokens, which turns byte offsets into lines and columns.
class SourceFile {
 public:
  /// Every line end in `text` is "\n".
  SourceFile(QString name, QByteArray text);

  const QString& name() const { return name_; }
  const QByteArray& text() const { return text_; }
  Tokens tokens() const { return tokens_; }

  /// From 1.
  int lineAt(qsizetype offset) const;
  /// The line without its end. A number out of range gives the nearest line.
  SourceSpan lineSpan(int line) const;
  /// The token that holds `offset`, from there on; one character where there is none.
  SourceSpan tokenSpanAt(qsizetype offset) const;
  QByteArray textOf(SourceSpan span) const { return text_.mid(span.offset, span.length); }

  Diagnostic diagnostic(SourceSpan span, const QString& message,
                        Diagnostic::Severity severity = Diagnostic::Severity::Error) const;

 private:
  QString name_;
  QByteArray text_;
  std::vector<Token> tokens_;
  std::vector<qsizetype> lineStarts_;
};

/// At each offset, how many bytes give way to which.
using Splices = std::map<qsizetype, std::pair<qsizetype, QByteArray>>;
/// A splice that starts within an earlier one is left out.
QByteArray spliced(const QByteArray& text, const Splices& splices);

/// How many code points the UTF-8 bytes hold.
int characterCount(QByteArrayView utf8);

}  // namespace kernelpad

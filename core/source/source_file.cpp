#include "core/source/source_file.h"

#include <algorithm>

namespace kernelpad {

QByteArray spliced(const QByteArray& text, const Splices& splices) {
  QByteArray result;
  qsizetype copied = 0;
  for (const auto& [offset, splice] : splices) {
    if (offset < copied) continue;
    result += text.mid(copied, offset - copied) + splice.second;
    copied = offset + splice.first;
  }
  return result + text.mid(copied);
}

int characterCount(QByteArrayView utf8) {
  return static_cast<int>(std::ranges::count_if(utf8, [](char c) { return (c & 0xC0) != 0x80; }));
}

SourceFile::SourceFile(QString name, QByteArray text)
    : name_(std::move(name)), text_(std::move(text)), tokens_(tokenize(text_)), lineStarts_{0} {
  for (qsizetype at = text_.indexOf('\n'); at >= 0; at = text_.indexOf('\n', at + 1)) {
    lineStarts_.push_back(at + 1);
  }
}

int SourceFile::lineAt(qsizetype offset) const {
  return static_cast<int>(std::ranges::upper_bound(lineStarts_, offset) - lineStarts_.begin());
}

SourceSpan SourceFile::lineSpan(int line) const {
  const auto index = static_cast<size_t>(std::clamp(line, 1, lineAt(text_.size())) - 1);
  const qsizetype end = index + 1 < lineStarts_.size() ? lineStarts_[index + 1] - 1 : text_.size();
  return {lineStarts_[index], end - lineStarts_[index]};
}

SourceSpan SourceFile::tokenSpanAt(qsizetype offset) const {
  const SourceSpan line = lineSpan(lineAt(offset));
  const QByteArray rest = text_.mid(offset, std::max<qsizetype>(0, line.end() - offset));
  const std::vector<Token> found = tokenize(rest);
  return {offset, found.empty() || found[0].offset > 0 ? 1 : found[0].end()};
}

Diagnostic SourceFile::diagnostic(SourceSpan span, const QString& message,
                                  Diagnostic::Severity severity) const {
  const qsizetype start = std::clamp<qsizetype>(span.offset, 0, text_.size());
  const int number = lineAt(start);
  const SourceSpan line = lineSpan(number);
  const qsizetype end = std::clamp(start + span.length, start, line.end());
  const QByteArrayView text(text_);
  return {severity,
          message,
          name_,
          number,
          characterCount(text.sliced(line.offset, start - line.offset)) + 1,
          std::max(1, characterCount(text.sliced(start, end - start)))};
}

}  // namespace kernelpad

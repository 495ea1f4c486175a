#include "tests/fuzz/invariants.h"

#include <QFile>
#include <QTemporaryDir>

#include "core/source/text_file.h"

namespace kernelpad::fuzz {

void ensure(bool holds, const char* invariant) {
  if (!holds) throw BrokenInvariant(std::string("It does not hold that ") + invariant);
}

void ensureWithin(SourceSpan span, const SourceFile& file) {
  ensure(span.offset >= 0 && span.length >= 0 && span.offset + span.length <= file.text().size(),
         "a span lies within its file");
}

void ensureSound(const Diagnostic& diagnostic, const SourceFile& file) {
  ensure(diagnostic.line.value_or(1) >= 1 && diagnostic.column.value_or(1) >= 1,
         "lines and columns count from 1");
  if (diagnostic.file != file.name() || !diagnostic.column) return;
  ensure(diagnostic.line && *diagnostic.line <= file.lineAt(file.text().size()),
         "a column is on a line of the file");
  const SourceSpan line = file.lineSpan(*diagnostic.line);
  const int characters = characterCount(file.text().mid(line.offset, line.length));
  ensure(*diagnostic.column + diagnostic.length <= characters + 2, "an underline ends in its line");
}

std::optional<SourceFile> sourceFrom(const QByteArray& input) {
  const QString text = withPlainLineEnds(QString::fromUtf8(input));
  if (!checkTextLimits(text, {})) return std::nullopt;
  return SourceFile("/dev/null/a.cu", bytesToCompile(text));
}

QByteArray edited(const SourceFile& file, const Replacement& edit) {
  const QByteArray& text = file.text();
  const auto advanced = [&](qsizetype at, int characters) {
    for (; characters > 0; --characters) {
      ensure(at < text.size(), "an edit lies within its file");
      ++at;
      while (at < text.size() && (text[at] & 0xC0) == 0x80) ++at;
    }
    return at;
  };
  const qsizetype start = advanced(file.lineSpan(edit.line).offset, edit.column - 1);
  return text.left(start) + edit.text.toUtf8() + text.mid(advanced(start, edit.length));
}

QString fileHolding(const QByteArray& input) {
  static const QTemporaryDir folder;
  // Opened by name each time, since a target that writes to the path replaces the file.
  QFile file(folder.filePath("input"));
  if (!folder.isValid() || !file.open(QIODevice::WriteOnly) || file.write(input) != input.size())
    qFatal("A temporary file cannot be written: %s", qPrintable(file.errorString()));
  return file.fileName();
}

}  // namespace kernelpad::fuzz

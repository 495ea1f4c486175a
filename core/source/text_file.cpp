#include "core/source/text_file.h"

#include <QRegularExpression>

#include "core/base/units.h"

namespace kernelpad {
namespace {

QString commonestLineEnd(const QString& text) {
  const qsizetype both = text.count("\r\n");
  const qsizetype feeds = text.count('\n') - both;
  const qsizetype returns = text.count('\r') - both;
  if (feeds >= std::max(both, returns)) return "\n";
  return both >= returns ? "\r\n" : "\r";
}

Result<void> checkIsText(const QString& text, const QString& name) {
  if (!text.contains(QChar::Null)) return {};
  return usageProblem(name + " holds NUL bytes, so it is not text that Kernelpad reads.",
                      "Save it as UTF-8, or as UTF-16 with a byte-order mark.");
}

Result<TextFile> readAnyText(const QString& path, Blocking blocking) {
  const Result<QByteArray> bytes = readFile(path, kMaxSourceBytes, blocking);
  KERNELPAD_TRY(bytes);
  const auto marked = QStringConverter::encodingForData(*bytes);
  TextForm form{marked.value_or(QStringConverter::Utf8), marked.has_value()};
  // Stateless, so that a character cut off by the end of the file counts as damage too.
  QStringDecoder decoder(form.encoding, QStringConverter::Flag::Stateless);
  const QString decoded = decoder(*bytes);
  form.damaged = decoder.hasError();
  form.lineEnd = commonestLineEnd(decoded);
  return TextFile{withPlainLineEnds(decoded), form};
}

}  // namespace

QString withPlainLineEnds(QString text) { return text.replace("\r\n", "\n").replace('\r', '\n'); }

QByteArray bytesToCompile(QString text) {
  // The second byte of a GBK character may be a backslash, which would join the next line to a
  // comment.
  static const QRegularExpression halfCharacter(R"((?<=[^\x00-\x7f])\\(?=\n))");
  if (text.contains(QChar::ReplacementCharacter)) text.replace(halfCharacter, " ");
  return text.toUtf8();
}

Result<void> checkTextLimits(const QString& text, const QString& name) {
  if (text.size() > kMaxSourceBytes) {
    return usageProblem(
        QString("%1 is larger than the limit of %2.").arg(name, units::bytes(kMaxSourceBytes)));
  }
  KERNELPAD_TRY(checkIsText(text, name));
  int number = 0;
  for (const QStringView line : text.tokenize(u'\n')) {
    ++number;
    if (line.size() > kMaxLineCharacters) {
      return usageProblem(
          QString("%1: line %2 is longer than the limit of %3 characters.")
              .arg(name, QString::number(number), units::count(kMaxLineCharacters)));
    }
  }
  return {};
}

Result<TextFile> readTextFile(const QString& path, Blocking blocking) {
  Result<TextFile> file = readAnyText(path, blocking);
  if (file) KERNELPAD_TRY(checkTextLimits(file->text, path));
  return file;
}

Result<TextFile> readHeaderFile(const QString& path) {
  Result<TextFile> file = readAnyText(path, Blocking::Refused);
  if (file) KERNELPAD_TRY(checkIsText(file->text, path));
  return file;
}

Result<void> writeTextFile(const QString& path, const TextFile& file) {
  QStringEncoder encoder(file.form.encoding, file.form.byteOrderMark
                                                 ? QStringConverter::Flag::WriteBom
                                                 : QStringConverter::Flag::Default);
  const QString text = QString(file.text).replace('\n', file.form.lineEnd);
  return writeFile(path, encoder(text));
}

}  // namespace kernelpad

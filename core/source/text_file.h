#pragma once

#include <QStringConverter>

#include "core/base/files.h"

namespace kernelpad {

constexpr qint64 kMaxSourceBytes = qint64{4} << 20;
constexpr qsizetype kMaxLineCharacters = 20'000;

/// How a file was saved, so that it can be saved the same way.
struct TextForm {
  QStringConverter::Encoding encoding = QStringConverter::Utf8;
  bool byteOrderMark = false;
  QString lineEnd = "\n";
  /// Some bytes were not valid in the encoding, and read as U+FFFD: saving would lose them.
  bool damaged = false;
};

struct TextFile {
  /// Every line end is "\n".
  QString text;
  TextForm form;
};

Result<TextFile> readTextFile(const QString& path, Blocking blocking = Blocking::Refused);
/// Its lines may be of any length, as those of a generated table are, since no editor shows it.
Result<TextFile> readHeaderFile(const QString& path);
Result<void> writeTextFile(const QString& path, const TextFile& file);

QString withPlainLineEnds(QString text);

/// UTF-8, with every line and column in place.
QByteArray bytesToCompile(QString text);

/// Refuses text that the editor or the compiler would stall on. `name` starts the message.
Result<void> checkTextLimits(const QString& text, const QString& name);

}  // namespace kernelpad

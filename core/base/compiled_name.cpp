#include "core/base/compiled_name.h"

#include "core/base/replacing.h"

namespace kernelpad {

QString compiledNameOf(const QString& path) {
  // The last is for a path that happens to hold what looks like a spelt character.
  static const QRegularExpression unsafe(R"(["\\\x00-\x1F\x7F]|\((?=U\+00))");
  return replacedEach(path, unsafe, [](const QRegularExpressionMatch& match) {
    return QString::asprintf("(U+%04X)", match.captured().front().unicode());
  });
}

QString pathOfCompiledName(const QString& name) {
  static const QRegularExpression spelt(R"(\(U\+00([0-7][0-9A-F])\))");
  return replacedEach(name, spelt, [](const QRegularExpressionMatch& match) {
    return QString(QChar(match.captured(1).toInt(nullptr, 16)));
  });
}

}  // namespace kernelpad

#include "core/engine/standalone/standalone_text.h"

namespace kernelpad {

QString wordsOf(const Fragment& fragment) {
  return spell(tokenize(fragment.text)).replace("__kp", "kernelpad");
}

QString stringLiteralOf(QByteArrayView bytes) {
  QString text = "\"";
  for (const char byte : bytes) {
    const bool plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?';
    text +=
        plain ? QString(byte) : QString("\\%1").arg(static_cast<quint8>(byte), 3, 8, QChar('0'));
  }
  return text + '"';
}

QString fromTop(const QString& name) { return name.startsWith("::") ? name : "::" + name; }

QString declarationOf(const Let& let) {
  return "[[maybe_unused]] const auto " + let.name.text + " = " + wordsOf(let.value) + ';';
}

}  // namespace kernelpad

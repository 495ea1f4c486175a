#include "core/assembly/symbols.h"

#include <cxxabi.h>

#include <memory>

#include "core/base/replacing.h"
#include "core/source/lexer.h"

namespace kernelpad {
namespace {

QString demangle(const QByteArray& symbol) {
  static const QRegularExpression noise(
      R"(\(anonymous namespace\)::|_INTERNAL_\w+::|\[abi:[^\]]*\])");
  // The demangler would read a plain name such as "f" as a type.
  if (!symbol.startsWith("_Z")) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(symbol.constData(), nullptr, nullptr, nullptr), &std::free);
  return text ? QString(text.get()).remove(noise) : QString(symbol);
}

/// "float const*" as people write it.
QString withLeadingConst(QString type) {
  static const QRegularExpression pattern(R"(^([^*(]+) const(?=\*))");
  return type.replace(pattern, "const \\1");
}

}  // namespace

QString bareNameOf(const QString& name) { return name.section('<', 0, 0).section("::", -1); }

Signature demangleFunction(const QByteArray& symbol) {
  const QByteArray text = demangle(symbol).toUtf8();
  const std::vector<Token> all = tokenize(text);
  // Only a template's symbol has the return type.
  const Tokens tokens = Tokens(all).subspan(text.startsWith("void ") ? 1 : 0);
  size_t open = findOutsideBrackets(tokens, "(");
  while (open < tokens.size() && closingBracket(tokens, open) + 1 < tokens.size()) {
    open = findOutsideBrackets(tokens, "(", closingBracket(tokens, open) + 1);
  }
  Signature signature{spell(tokens.first(open))};
  signature.bareName = bareNameOf(signature.name);
  if (open + 1 >= tokens.size()) return signature;
  signature.parameterTypes = QStringList();
  for (const Tokens type :
       splitAtCommas(tokens.subspan(open + 1, tokens.size() - open - 2), true)) {
    signature.parameterTypes->append(withLeadingConst(spell(type)));
  }
  return signature;
}

QString demangleAll(const QString& text) {
  static const QRegularExpression mangled(R"(\b_Z\w+)");
  return replacedEach(text, mangled, [](const QRegularExpressionMatch& match) {
    return demangleFunction(match.captured().toLatin1()).name;
  });
}

}  // namespace kernelpad

#include "core/assembly/symbols.h"

// Without this, the header declares basename() again, and not as the C library does.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include <csetjmp>

#include "core/base/replacing.h"
#include "core/source/lexer.h"

namespace kernelpad {
namespace {

/// A symbol refers back to its own parts, so each few bytes of it can double its text. The
/// runtime's demangler would go on for gigabytes.
constexpr qsizetype kLongestDemangled = 1 << 20;

struct Demangling {
  QByteArray text;
  std::jmp_buf tooLong;
};

bool demangleInto(Demangling& result, const char* symbol) {
  // This form of the demangler allocates nothing, so it can be left at any point.
  if (setjmp(result.tooLong) != 0) return false;
  const auto take = [](const char* piece, size_t length, void* opaque) {
    auto& whole = *static_cast<Demangling*>(opaque);
    whole.text.append(piece, static_cast<qsizetype>(length));
    if (whole.text.size() > kLongestDemangled) std::longjmp(whole.tooLong, 1);
  };
  return cplus_demangle_v3_callback(symbol, DMGL_PARAMS, take, &result) != 0;
}

QString demangle(const QByteArray& symbol) {
  static const QRegularExpression noise(
      R"(\(anonymous namespace\)::|_INTERNAL_\w+::|\[abi:[^\]]*\])");
  // The demangler would read a plain name such as "f" as a type.
  if (!symbol.startsWith("_Z")) return symbol;
  Demangling result{};
  return demangleInto(result, symbol.constData()) ? QString(result.text).remove(noise)
                                                  : QString(symbol);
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

#include "core/source/debug_markers.h"

#include "core/source/declarations.h"
#include "core/source/source_file.h"

namespace kernelpad {
namespace {

/// Empty if the declarator is not a plain name with its extents and attributes.
QByteArray sharedNameIn(Tokens declarator) {
  QByteArray name;
  for (size_t at = 0; at < declarator.size() && !declarator[at].isAnyOf({"[", "="}); ++at) {
    const Token& token = declarator[at];
    if (token.isAnyOf({"__align__", "alignas", "__attribute__"})) {
      at = closingBracket(declarator, at + 1);
      continue;
    }
    if (token.text == "<") at = matchingAngle(declarator, at);
    if (token.opens()) at = closingBracket(declarator, at);
    if (token.text != "__shared__") name = token.isIdentifier() ? token.bytes() : QByteArray();
  }
  return name;
}

/// Whether the brace opens a namespace or `extern "C"`, in which no statement can stand.
bool opensFileScope(Tokens tokens, size_t brace) {
  if (brace > 0 && tokens[brace - 1].kind == Token::Kind::Literal) return true;
  size_t at = brace;
  while (at > 0 && (tokens[at - 1].isIdentifier() || tokens[at - 1].text == ":")) {
    if (tokens[--at].text == "namespace") return true;
  }
  return false;
}

void markSharedVariables(std::vector<Token> all, Splices& markers) {
  std::erase_if(all, [](const Token& token) {
    return token.preprocessor || token.kind == Token::Kind::Comment;
  });
  const Tokens tokens(all);
  int count = 0;
  int depth = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].text == "{" && (depth > 0 || !opensFileScope(tokens, at))) ++depth;
    if (tokens[at].text == "}" && depth > 0) --depth;
    if (depth == 0 || tokens[at].text != "__shared__") continue;
    const size_t end = findOutsideBrackets(tokens, ";", at);
    if (end >= tokens.size()) break;
    for (const Tokens declarator : splitAtCommas(tokens.subspan(at, end - at), true)) {
      const QByteArray name = sharedNameIn(declarator);
      if (name.isEmpty()) continue;
      const QByteArray marker =
          bytesOf(kSharedMarkerPrefix) + QByteArray::number(++count) + '_' + name;
      // With no initialiser, a `case` label may still follow.
      markers[tokens[end].end()].second += " decltype(" + name + ")* " + marker +
                                           " __attribute__((__unused__)); " + marker + " = &" +
                                           name + ';';
    }
    at = end;
  }
}

/// Null unless the parameter is plainly a value: `Layout L` may as well be a type.
const Token* nameOfValueParameter(Tokens parameter) {
  const Tokens words = parameter.first(findOutsideBrackets(parameter, "="));
  if (words.size() < 2 || !words.back().isIdentifier()) return nullptr;
  const auto isTypeWord = [](const Token& word) {
    return word.isAnyOf({"auto", "const", "bool", "char", "short", "int", "long", "signed",
                         "unsigned", "uint", "size_t", "int8_t", "uint8_t", "int16_t", "uint16_t",
                         "int32_t", "uint32_t", "int64_t", "uint64_t"});
  };
  return isTypeWord(words[words.size() - 2]) && !isTypeWord(words.back()) ? &words.back() : nullptr;
}

/// An #if may leave out a part of the heading, and in C++11 a constexpr function has no variables.
bool canTakeMarkers(const Declaration& function, Tokens all) {
  if (function.kind != Declaration::Kind::Device || !function.parameters || function.body.empty() ||
      function.body[0].text != "{")
    return false;
  const Tokens heading(std::ranges::lower_bound(all, function.tokens[0].offset, {}, &Token::offset),
                       std::ranges::lower_bound(all, function.body[0].offset, {}, &Token::offset));
  return !mentions(heading, {"#", "constexpr"});
}

void markTemplateParameters(Tokens tokens, Splices& markers) {
  MacroTable macros;
  for (const std::vector<Token>& line : preprocessorLines(tokens)) macros.add(line);
  macros.findDeviceMacros();
  const std::vector<Token> code = codeTokens(tokens);
  for (const Declaration& function : splitDeclarations(code, macros).declarations) {
    if (!canTakeMarkers(function, tokens)) continue;
    for (const Tokens parameter : splitAtCommas(function.templateParameters, true)) {
      if (const Token* name = nameOfValueParameter(parameter))
        markers[function.body[0].end()].second +=
            " auto " + bytesOf(kTemplateMarkerPrefix) + name->bytes() +
            " __attribute__((__unused__)) = " + name->bytes() + ';';
    }
  }
}

}  // namespace

QString withDebugMarkers(const QString& text) {
  const QByteArray bytes = text.toUtf8();
  const std::vector<Token> tokens = tokenize(bytes);
  Splices markers;
  markSharedVariables(tokens, markers);
  markTemplateParameters(tokens, markers);
  return QString::fromUtf8(spliced(bytes, markers));
}

}  // namespace kernelpad

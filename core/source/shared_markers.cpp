#include "core/source/shared_markers.h"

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

}  // namespace

QString withSharedMarkers(const QString& text) {
  if (!text.contains("__shared__")) return text;
  const QByteArray bytes = text.toUtf8();
  std::vector<Token> all = tokenize(bytes);
  std::erase_if(all, [](const Token& token) {
    return token.preprocessor || token.kind == Token::Kind::Comment;
  });
  const Tokens tokens(all);
  Splices markers;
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
                                           " __attribute__((unused)); " + marker + " = &" + name +
                                           ';';
    }
    at = end;
  }
  return QString::fromUtf8(spliced(bytes, markers));
}

}  // namespace kernelpad

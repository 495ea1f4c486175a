#include "core/source/name_places.h"

#include "core/source/directive_lines.h"
#include "core/source/experiment.h"

namespace kernelpad {
namespace {

/// Each name of the //> lines that stands for something, with its offset.
QList<std::pair<QByteArray, qsizetype>> namesInLines(const SourceFile& file, bool members = false) {
  QList<std::pair<QByteArray, qsizetype>> names;
  QList<Diagnostic> ignored;
  for (const DirectiveLine& line : findDirectiveLines(file, ignored)) {
    const std::vector<Token> tokens = tokenize(line.text, line.offset);
    if (tokens.empty() || tokens[0].isAnyOf({"variant", "options"})) continue;
    // After these comes a count's or an amount's name, and after a shown buffer its view.
    const size_t first = tokens[0].isAnyOf({"work", "require"}) ? 2 : 1;
    const size_t end =
        tokens[0].text == "show" ? std::min<size_t>(2, tokens.size()) : tokens.size();
    for (size_t at = first; at < end; ++at) {
      if (tokens[at].isIdentifier() && followsMemberAccess(tokens, at) == members)
        names.append({tokens[at].bytes(), tokens[at].offset});
    }
  }
  return names;
}

Experiment linesOf(const SourceFile& file) {
  QList<Diagnostic> ignored;
  return parseExperiment(file, ignored);
}

}  // namespace

bool followsMemberAccess(Tokens tokens, size_t at) {
  return (at > 0 && tokens[at - 1].text == ".") ||
         (at > 1 && tokens[at - 1].text == ">" && tokens[at - 2].text == "-");
}

std::optional<NameUse> nameAt(const SourceFile& file, qsizetype offset) {
  for (const auto& [name, start] : namesInLines(file)) {
    if (offset >= start && offset <= start + name.size()) return NameUse{name, true};
  }
  const auto token = std::ranges::find_if(file.tokens(), [&](const Token& each) {
    return each.isIdentifier() && offset >= each.offset && offset <= each.end();
  });
  return token != file.tokens().end() ? std::optional(NameUse{token->bytes()}) : std::nullopt;
}

QList<qsizetype> usesInCode(const SourceFile& file, const QByteArray& name) {
  QList<qsizetype> places;
  for (const Token& token : file.tokens()) {
    if (token.isIdentifier() && token.text == viewOf(name)) places.append(token.offset);
  }
  return places;
}

QList<qsizetype> usesInLines(const SourceFile& file, const QByteArray& name) {
  QList<qsizetype> places;
  for (const auto& [used, offset] : namesInLines(file)) {
    if (used == name) places.append(offset);
  }
  return places;
}

QList<qsizetype> memberUsesInLines(const SourceFile& file, const QByteArray& name) {
  QList<qsizetype> places;
  for (const auto& [used, offset] : namesInLines(file, true)) {
    if (used == name) places.append(offset);
  }
  return places;
}

QList<std::pair<QByteArray, qsizetype>> usesInMacros(const Source& source, const QByteArray& name) {
  QList<std::pair<QByteArray, qsizetype>> uses;
  for (const std::vector<Token>& line : source.hashLines) {
    if (line.size() < 4 || line[1].text != "define") continue;
    const auto first = std::ranges::find(line.begin() + 3, line.end(), viewOf(name), &Token::text);
    const bool takesArguments = line[3].text == "(" && line[3].offset == line[2].end();
    if (first == line.end() ||
        (takesArguments && first < std::ranges::find(line, ")", &Token::text)))
      continue;
    uses.append({line[2].bytes(), first->offset});
  }
  return uses;
}

std::optional<qsizetype> declarationInLines(const SourceFile& file, const QByteArray& name) {
  const Experiment experiment = linesOf(file);
  QList<Fragment> declared;
  for (const Let& let : experiment.lets) declared.append(let.name);
  for (const Storage& storage : experiment.storage) {
    if (storage.isBuffer()) declared.append(storage.name);
  }
  for (const ViewLine& view : experiment.views) declared.append(view.name);
  const auto found = std::ranges::find(declared, name, &Fragment::text);
  return found != declared.end() ? std::optional(found->span.offset) : std::nullopt;
}

QList<qsizetype> macroDefinitions(const SourceFile& file, const QByteArray& name) {
  QList<qsizetype> places;
  for (const Tune& tune : linesOf(file).tunes) {
    if (tune.name.text == name) places.append(tune.name.span.offset);
  }
  for (const std::vector<Token>& line : preprocessorLines(file.tokens())) {
    if (line.size() > 2 && line[1].text == "define" && line[2].text == viewOf(name))
      places.append(line[2].offset);
  }
  return places;
}

QList<qsizetype> outerDeclarations(const Source& source, const QByteArray& name) {
  QList<qsizetype> places;
  for (const Declaration& declaration : source.outline.declarations) {
    const auto& names = declaration.names;
    const bool declares = declaration.parameters
                              ? !names.empty() && names.back() == viewOf(name)
                              : std::ranges::find(names, viewOf(name)) != names.end();
    if (!declares) continue;
    const auto token = std::ranges::find(declaration.tokens, viewOf(name), &Token::text);
    if (token != declaration.tokens.end()) places.append(token->offset);
  }
  return places;
}

}  // namespace kernelpad

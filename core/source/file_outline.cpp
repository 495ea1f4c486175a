#include "core/source/file_outline.h"

#include <QSet>

#include "core/source/declarations.h"
#include "core/source/directive_lines.h"
#include "core/source/kernel_scanner.h"

namespace kernelpad {
namespace {

constexpr size_t kMostParameterTokens = 200;

OutlineEntry outlineEntry(const SourceFile& file, OutlineEntry::Kind kind, const QByteArray& name,
                          qsizetype offset) {
  const int line = file.lineAt(offset);
  // A column takes a pass over its line, and a generated line may hold thousands of names.
  constexpr qsizetype kFarthestColumn = 2000;
  const bool near = offset - file.lineSpan(line).offset < kFarthestColumn;
  return {kind, name, line, near ? file.diagnostic({offset, 1}, {}).column.value_or(1) : 1};
}

/// Absent for what is neither a function nor a type with a body.
std::optional<OutlineEntry> outlineEntry(const SourceFile& file, const Declaration& declaration,
                                         const QSet<qsizetype>& kernels) {
  using enum OutlineEntry::Kind;
  const Tokens head = declaration.tokens.first(findOutsideBrackets(declaration.tokens, "{"));
  if (declaration.names.empty() || head.size() == declaration.tokens.size()) return std::nullopt;
  const std::string_view name =
      declaration.parameters ? declaration.names.back() : declaration.names.front();
  const auto token = std::ranges::find(head, name, &Token::text);
  if (token == head.end()) return std::nullopt;
  if (!declaration.parameters) {
    if (!mentions(head, {"struct", "class", "union", "enum"})) return std::nullopt;
    return outlineEntry(file, Type, token->bytes(), token->offset);
  }
  OutlineEntry entry = outlineEntry(file, declaration.isHost() ? HostFunction : DeviceFunction,
                                    token->bytes(), token->offset);
  if (kernels.contains(token->offset)) entry.kind = Kernel;
  const Tokens list = *declaration.parameters;
  entry.parameters = '(' + spell(list.first(std::min(list.size(), kMostParameterTokens))) + ')';
  return entry;
}

}  // namespace

QList<OutlineEntry> outlineOf(const SourceFile& file) {
  QList<OutlineEntry> entries;
  QList<Diagnostic> ignored;
  for (const DirectiveLine& line : findDirectiveLines(file, ignored)) {
    const std::vector<Token> words = tokenize(line.text, line.offset);
    if (words.size() > 1 && words[0].text == "variant")
      entries.append(
          outlineEntry(file, OutlineEntry::Kind::Variant, words[1].bytes(), words[1].offset));
  }
  QSet<qsizetype> kernels;
  for (const ScannedKernel& kernel : scanKernels(file)) kernels.insert(kernel.nameSpan.offset);
  MacroTable macros;
  const auto hashLines = preprocessorLines(file.tokens());
  for (const std::vector<Token>& line : hashLines) macros.add(line);
  macros.findDeviceMacros();
  const std::vector<Token> code = codeTokens(file.tokens());
  for (const Declaration& declaration : splitDeclarations(code, macros).declarations) {
    if (const auto entry = outlineEntry(file, declaration, kernels)) entries.append(*entry);
  }
  std::ranges::stable_sort(entries, {}, &OutlineEntry::line);
  return entries;
}

}  // namespace kernelpad

#include "core/source/host_warnings.h"

#include "core/source/experiment.h"
#include "core/source/pointer_types.h"

namespace kernelpad {
namespace {

Diagnostic warningAt(const Source& source, Tokens tokens, const QString& message,
                     const QString& hint) {
  Diagnostic warning =
      source.file.diagnostic(spanOf(tokens), message, Diagnostic::Severity::Warning);
  warning.hint = hint;
  return warning;
}

/// One is enough, since the remedy is for the whole file.
QList<Diagnostic> damagedLiteralIn(const Source& source) {
  constexpr std::string_view kReplacementCharacter = "\xef\xbf\xbd";
  const Tokens tokens = source.file.tokens();
  const auto damaged = std::ranges::find_if(tokens, [&](const Token& token) {
    return token.kind == Token::Kind::Literal &&
           token.text.find(kReplacementCharacter) != std::string_view::npos;
  });
  if (damaged == tokens.end()) return {};
  return {warningAt(
      source, {&*damaged, 1},
      "this text has bytes that are not UTF-8, and the program gets U+FFFD in their place",
      "Save the file as UTF-8, or write each such byte as an escape, such as \\366.")};
}

/// As in "cudaMemcpy(to, from, sizeof(from), ...)", which suits only an array.
QList<Diagnostic> sizeofPointerIn(const HostCall& call) {
  const bool allocates = call.place.token->text.starts_with("cudaMalloc");
  const Tokens size = call.argument(allocates ? 1 : 2).tokens;
  if (size.size() != 4 || size[0].text != "sizeof" || !isPointer(size[2], call.place)) return {};
  // To copy the pointer itself, the call would be given its address.
  const auto isGiven = [&](size_t index) {
    const Tokens given = withoutCasts(call.argument(index).tokens);
    return given.size() == (allocates ? 2 : 1) && given.back().text == size[2].text;
  };
  if (!isGiven(0) && (allocates || !isGiven(1))) return {};
  const QString name = size[2].bytes();
  return {
      warningAt(*call.place.source, size,
                QString("sizeof(%1) is the size of a pointer, not of what it points to").arg(name),
                QString("Write the number of elements times sizeof(*%1).").arg(name))};
}

}  // namespace

QList<Diagnostic> warningsOnProgram(const SourceSet& set) {
  QList<Diagnostic> warnings;
  for (const Source& source : set.sources()) {
    warnings += damagedLiteralIn(source);
    for (const Token& token : source.code) {
      if (!token.isAnyOf({"cudaMalloc", "cudaMallocManaged", "cudaMallocHost", "cudaMemcpy",
                          "cudaMemcpyAsync", "cudaMemset", "cudaMemsetAsync"}))
        continue;
      if (const std::optional<HostCall> call = callAt({&source, &token}))
        warnings += sizeofPointerIn(*call);
    }
  }
  return warnings;
}

}  // namespace kernelpad

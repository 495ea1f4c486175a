#include "core/source/directive_lines.h"

#include <algorithm>

namespace kernelpad {
namespace {

constexpr std::string_view kMarker = "//>";

// "//>>>>" is how people draw a banner.
bool isDirective(const Token& token) {
  return token.kind == Token::Kind::Comment && token.firstOnLine &&
         token.text.starts_with(kMarker) && !token.text.starts_with("//>>");
}

struct PhysicalLine {
  QByteArray text;
  std::optional<qsizetype> backslash;
};

PhysicalLine withoutMarks(const Token& comment) {
  QByteArray original = comment.bytes().split('\n').first();
  std::fill_n(original.begin(), kMarker.size(), ' ');
  PhysicalLine line{QByteArray(original.size(), ' ')};
  for (const Token& token : tokenize(original)) {
    if (token.kind == Token::Kind::Comment) continue;
    line.text.replace(token.offset, token.end() - token.offset, token.bytes());
    line.backslash = token.text == "\\" ? std::optional(token.offset) : std::nullopt;
  }
  if (line.backslash) line.text[*line.backslash] = ' ';
  return line;
}

}  // namespace

QList<DirectiveLine> findDirectiveLines(const SourceFile& file, QList<Diagnostic>& diagnostics) {
  QList<DirectiveLine> lines;
  const Tokens tokens = file.tokens();
  bool continued = false;
  for (size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    if (!isDirective(token)) continue;
    if (!continued) lines.append(DirectiveLine{token.offset, {}});
    DirectiveLine& line = lines.last();
    const PhysicalLine physical = withoutMarks(token);
    line.text.append(token.offset - line.offset - line.text.size(), ' ').append(physical.text);

    continued = physical.backslash && at + 1 < tokens.size() && isDirective(tokens[at + 1]) &&
                file.lineAt(tokens[at + 1].offset) == file.lineAt(token.offset) + 1;
    if (physical.backslash && !continued) {
      diagnostics.append(file.diagnostic({token.offset + *physical.backslash, 1},
                                         "this \\ needs a //> line straight after it"));
      lines.removeLast();
    }
  }
  return lines;
}

}  // namespace kernelpad

#include "core/source/foreign_text.h"

#include "core/source/preprocessor.h"

namespace kernelpad {
namespace {

struct Sign {
  const char* message;
  const char* hint;
};

std::optional<Sign> signAtStart(const Token& first, const QByteArray& text) {
  if (text.sliced(first.offset).startsWith("{\\rtf"))
    return Sign{"this is a word processor's file (RTF), and not plain text",
                "Save it again as plain text."};
  if (first.text == "{" && text.contains("\"cell_type\""))
    return Sign{"this is a Jupyter notebook, and not C++",
                "Copy the cell with the kernel into a file of its own."};
  if (first.text == "<")
    return Sign{"this is a web page, and not C++",
                "Download the raw file, or copy only the code from the page."};
  if (first.kind == Token::Kind::Number)
    return Sign{"the code starts with a number",
                "If it was copied with its line numbers, remove them from every line."};
  return std::nullopt;
}

std::optional<Sign> signOfLine(QByteArrayView line) {
  if (line.startsWith("```"))
    return Sign{"``` is Markdown and not C++", "Remove the lines that start with it."};
  if (line.startsWith("%%"))
    return Sign{"a line that starts with %% is a notebook's command, and not C++", "Remove it."};
  return std::nullopt;
}

}  // namespace

std::optional<Diagnostic> findForeignText(const SourceFile& file) {
  bool first = true;
  for (const Token& token : liveTokens(file.tokens())) {
    if (token.kind == Token::Kind::Comment) continue;
    std::optional<Sign> sign;
    if (std::exchange(first, false)) sign = signAtStart(token, file.text());
    if (!sign && token.firstOnLine)
      sign = signOfLine(QByteArrayView(file.text()).sliced(token.offset));
    if (!sign) continue;
    Diagnostic error = file.diagnostic({token.offset, 1}, sign->message);
    error.hint = sign->hint;
    return error;
  }
  return std::nullopt;
}

}  // namespace kernelpad

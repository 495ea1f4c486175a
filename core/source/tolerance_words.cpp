#include "core/source/tolerance_words.h"

namespace kernelpad {
namespace {

bool isOperand(const Token& token) {
  return token.kind != Token::Kind::Punctuation &&
         !token.isAnyOf({"sizeof", "and", "or", "not", "xor", "bitand", "bitor", "compl"});
}

bool cannotBeAName(Tokens tokens, size_t at) {
  const Token& before = tokens[at - 1];
  if (isOperand(before) || before.isAnyOf({"]", "}"})) return true;
  if (at + 1 == tokens.size()) return false;
  const Token& after = tokens[at + 1];
  if (after.text == "=") return at + 2 < tokens.size() && tokens[at + 2].text != "=";
  // Brackets before it may be a cast, and brackets after it a call.
  const bool spaced = after.offset > tokens[at].end();
  const bool signedValue =
      after.text == "-" && at + 2 < tokens.size() && tokens[at + 2].offset == after.end();
  return isOperand(after) || (before.text == ")" && spaced && (after.text == "(" || signedValue));
}

}  // namespace

size_t findToleranceWord(Tokens tokens, size_t from) {
  size_t first = findOutsideBrackets(tokens, "within", from);
  for (const char* word : {"rtol", "atol", "ulps"}) {
    size_t at = findOutsideBrackets(tokens, word, from);
    while (at < first && (at == from || !cannotBeAName(tokens, at)))
      at = findOutsideBrackets(tokens, word, at + 1);
    first = std::min(first, at);
  }
  return first;
}

}  // namespace kernelpad

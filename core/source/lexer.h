#pragma once

#include <QByteArray>

#include <algorithm>
#include <span>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace kernelpad {

/// A C++ token. Each punctuation character is a token of its own.
struct Token {
  enum class Kind { Identifier, Number, Literal, Punctuation, Comment };

  Kind kind = Kind::Punctuation;
  /// A view into the text that was split, which must outlive the token.
  std::string_view text;
  /// In bytes.
  qsizetype offset = 0;
  bool firstOnLine = false;
  /// Part of a # line.
  bool preprocessor = false;

  qsizetype end() const { return offset + static_cast<qsizetype>(text.size()); }
  bool isIdentifier() const { return kind == Kind::Identifier; }
  bool opens() const { return text == "(" || text == "[" || text == "{"; }
  bool closes() const { return text == ")" || text == "]" || text == "}"; }
  /// A literal that only the end of its line, or of the text, has ended.
  bool isUnclosed() const;
  bool isAnyOf(std::initializer_list<std::string_view> texts) const {
    return std::ranges::find(texts, text) != texts.end();
  }
  QByteArray bytes() const { return {text.data(), static_cast<qsizetype>(text.size())}; }
};

using Tokens = std::span<const Token>;
/// Views into texts that outlive the set.
using NameSet = std::unordered_set<std::string_view>;

inline std::string_view viewOf(const QByteArray& text) {
  return {text.constData(), static_cast<size_t>(text.size())};
}

inline QByteArray bytesOf(std::string_view text) { return QByteArrayView(text).toByteArray(); }

/// Whether any of the tokens has any of the texts.
bool mentions(Tokens tokens, std::initializer_list<std::string_view> texts);

/// Splits UTF-8 text of any content. `base` is added to every offset.
std::vector<Token> tokenize(const QByteArray& text, qsizetype base = 0);
std::vector<Token> tokenize(QByteArray&& text, qsizetype base = 0) = delete;

/// The index of the bracket that closes the one at `open`, or the size if none does.
size_t closingBracket(Tokens tokens, size_t open);

/// The first token from `from` with this text that is outside all brackets, or the size.
size_t findOutsideBrackets(Tokens tokens, std::string_view text, size_t from = 0);

/// The index of the angle bracket that matches the one at `from`, going by `step`, or the size.
size_t matchingAngle(Tokens tokens, size_t from, int step = 1);

/// Whether "<<<" starts a launch's configuration at `at`.
bool opensLaunch(Tokens tokens, size_t at);
/// The index of three `character` tokens in a row outside brackets, or the size. Of a longer run,
/// as in "k<T<1>>>>", it is the last three.
size_t findTriple(Tokens tokens, std::string_view character, size_t from);

/// Splits at the commas that are outside all brackets, and outside <> too if `angles`.
std::vector<Tokens> splitAtCommas(Tokens tokens, bool angles = false);

/// The tokens on one line, with a space wherever anything stood between two.
QByteArray spell(Tokens tokens);

/// The tokens of each # line, without its comments.
std::vector<std::vector<Token>> preprocessorLines(Tokens tokens);

}  // namespace kernelpad

#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "core/engine/sim/base/lanes.h"

namespace kernelpad::sim::ptx {

class SyntaxError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Token {
  enum class Kind : u8 { End, Word, Directive, Number, String, Symbol };

  Kind kind = Kind::End;
  std::string_view text;
};

/// Cuts PTX into tokens, one ahead of its reader. The text must outlive it.
class Lexer {
 public:
  explicit Lexer(std::string_view text);

  const Token& peek() const { return token_; }
  bool at(Token::Kind kind) const { return token_.kind == kind; }
  bool at(std::string_view text) const { return token_.text == text; }
  /// The end of the text is an error, so that no loop over tokens outlasts it.
  Token take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string_view expect(Token::Kind kind, std::string_view what);
  void skipPast(std::string_view text);
  [[noreturn]] void fail(std::string_view wanted) const;

 private:
  char ahead(size_t distance = 0) const;
  void skipBlanks();
  void skipWord(bool withDots);
  void skipNumber();
  void skipString();
  void advance();

  std::string_view text_;
  size_t position_ = 0;
  Token token_;
  /// The line at an earlier position. The parser goes on after an instruction that it cannot read,
  /// and there may be very many.
  mutable size_t counted_ = 0;
  mutable std::ptrdiff_t line_ = 1;
};

}  // namespace kernelpad::sim::ptx

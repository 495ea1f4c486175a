#include "core/engine/sim/ptx/lexer.h"

#include <algorithm>

namespace kernelpad::sim::ptx {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }

bool isNamePart(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || isDigit(c) || c == '_' || c == '$';
}

}  // namespace

Lexer::Lexer(std::string_view text) : text_(text.substr(0, text.find('\0'))) { advance(); }

Token Lexer::take() {
  if (at(Token::Kind::End)) fail("more");
  const Token taken = token_;
  advance();
  return taken;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) fail(text);
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) fail(what);
  return take().text;
}

void Lexer::skipPast(std::string_view text) {
  while (!accept(text)) take();
}

void Lexer::fail(std::string_view wanted) const {
  line_ += std::ranges::count(text_.substr(counted_, position_ - counted_), '\n');
  counted_ = position_;
  const std::string found(at(Token::Kind::End) ? "the end" : token_.text.substr(0, 40));
  throw SyntaxError("line " + std::to_string(line_) + " has " + found + " where " +
                    std::string(wanted) + " should be");
}

char Lexer::ahead(size_t distance) const {
  return position_ + distance < text_.size() ? text_[position_ + distance] : '\0';
}

void Lexer::skipBlanks() {
  while (position_ < text_.size()) {
    if (static_cast<unsigned char>(ahead()) <= ' ') {
      ++position_;
    } else if (ahead() == '/' && (ahead(1) == '/' || ahead(1) == '*')) {
      const std::string_view closer = ahead(1) == '/' ? "\n" : "*/";
      const size_t end = text_.find(closer, position_ + 2);
      position_ = end == std::string_view::npos ? text_.size() : end + closer.size();
    } else {
      return;
    }
  }
}

void Lexer::skipWord(bool withDots) {
  while (true) {
    if (isNamePart(ahead()) || (withDots && ahead() == '.'))
      ++position_;
    else if (ahead() == ':' && ahead(1) == ':')
      position_ += 2;
    else
      return;
  }
}

void Lexer::skipNumber() {
  const size_t start = position_ - 1;
  skipWord(true);
  const std::string_view digits = text_.substr(start, position_ - start);
  const bool exponentFollows = digits.find_first_not_of("0123456789.") == digits.size() - 1 &&
                               (digits.back() == 'e' || digits.back() == 'E');
  if (exponentFollows && (ahead() == '-' || ahead() == '+')) {
    ++position_;
    skipWord(false);
  }
}

void Lexer::skipString() {
  while (position_ < text_.size() && ahead() != '"') position_ += ahead() == '\\' ? 2 : 1;
  position_ = std::min(position_ + 1, text_.size());
}

void Lexer::advance() {
  skipBlanks();
  if (position_ == text_.size()) {
    token_ = {};
    return;
  }
  const size_t start = position_;
  const char first = text_[position_++];
  if (isDigit(first)) {
    token_.kind = Token::Kind::Number;
    skipNumber();
  } else if (isNamePart(first) || first == '%' || first == '.') {
    token_.kind = first == '.' ? Token::Kind::Directive : Token::Kind::Word;
    skipWord(first != '.');
  } else if (first == '"') {
    token_.kind = Token::Kind::String;
    skipString();
  } else {
    token_.kind = Token::Kind::Symbol;
  }
  token_.text = text_.substr(start, position_ - start);
}

}  // namespace kernelpad::sim::ptx

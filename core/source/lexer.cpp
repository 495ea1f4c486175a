#include "core/source/lexer.h"

namespace kernelpad {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }

bool isWordByte(char c) {
  return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

bool isBlank(char c) { return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == '\r'; }

size_t lengthThrough(std::string_view text, std::string_view ending, size_t from) {
  const size_t found = text.find(ending, from);
  return found == std::string_view::npos ? text.size() : found + ending.size();
}

// A backslash carries a comment over the line end. Where the next line is a comment anyway, it
// stays a token of its own, so that each //> line is seen.
size_t lineCommentLength(std::string_view text) {
  size_t end = text.find('\n');
  while (end != std::string_view::npos && text[end - 1] == '\\') {
    const size_t next = text.find_first_not_of(" \t", end + 1);
    if (next == std::string_view::npos || text.substr(next).starts_with("//")) break;
    end = text.find('\n', end + 1);
  }
  return std::min(end, text.size());
}

size_t quotedLength(std::string_view text) {
  size_t at = 1;
  while (at < text.size() && text[at] != '\n') {
    if (text[at] == text[0]) return at + 1;
    at += text[at] == '\\' ? 2 : 1;
  }
  return std::min(at, text.size());
}

size_t numberLength(std::string_view text) {
  size_t at = 1;
  for (; at < text.size(); ++at) {
    const char c = text[at];
    const bool separator = c == '\'' && at + 1 < text.size() && isWordByte(text[at + 1]);
    const bool exponentSign = (c == '+' || c == '-') &&
                              std::string_view("eEpP").find(text[at - 1]) != std::string_view::npos;
    if (!isWordByte(c) && c != '.' && !separator && !exponentSign) break;
  }
  return at;
}

std::pair<Token::Kind, size_t> wordOrRawString(std::string_view text) {
  const auto length =
      static_cast<size_t>(std::ranges::find_if_not(text, isWordByte) - text.begin());
  const std::string_view word = text.substr(0, length);
  const bool raw = word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
  if (raw && text.substr(length).starts_with('"')) {
    const std::string_view head = text.substr(length + 1, 17);  // a delimiter has 16 at most
    if (const size_t open = head.find('('); open != std::string_view::npos) {
      const std::string ending = ')' + std::string(head.substr(0, open)) + '"';
      return {Token::Kind::Literal, lengthThrough(text, ending, length + open + 2)};
    }
  }
  return {Token::Kind::Identifier, length};
}

std::pair<Token::Kind, size_t> firstToken(std::string_view text) {
  if (text.starts_with("//")) return {Token::Kind::Comment, lineCommentLength(text)};
  if (text.starts_with("/*")) return {Token::Kind::Comment, lengthThrough(text, "*/", 2)};
  if (text[0] == '"' || text[0] == '\'') return {Token::Kind::Literal, quotedLength(text)};
  if (isDigit(text[0]) || (text[0] == '.' && text.size() > 1 && isDigit(text[1]))) {
    return {Token::Kind::Number, numberLength(text)};
  }
  if (isWordByte(text[0])) return wordOrRawString(text);
  return {Token::Kind::Punctuation, 1};
}

/// Whether "<=" or ">=" starts at `at`.
bool startsOrEqual(Tokens tokens, size_t at) {
  return at + 1 < tokens.size() && tokens[at].isAnyOf({"<", ">"}) && tokens[at + 1].text == "=" &&
         tokens[at + 1].offset == tokens[at].end();
}

}  // namespace

bool Token::isUnclosed() const {
  if (kind != Kind::Literal) return false;
  // It would take in whatever came next.
  const std::string longer = std::string(text) + ' ';
  return firstToken(longer).second == longer.size();
}

std::vector<Token> tokenize(const QByteArray& text, qsizetype base) {
  const std::string_view all(text.constData(), static_cast<size_t>(text.size()));
  std::vector<Token> tokens;
  bool firstOnLine = true;
  bool preprocessor = false;
  for (size_t at = 0; at < all.size();) {
    const std::string_view rest = all.substr(at);
    if (rest.starts_with("\\\n")) {
      at += 2;
    } else if (rest[0] == '\n') {
      firstOnLine = true;
      preprocessor = false;
      ++at;
    } else if (isBlank(rest[0])) {
      ++at;
    } else {
      const auto [kind, length] = firstToken(rest);
      preprocessor = preprocessor || (firstOnLine && rest[0] == '#');
      tokens.push_back({kind, rest.substr(0, length), base + static_cast<qsizetype>(at),
                        firstOnLine, preprocessor});
      firstOnLine = false;
      at += length;
    }
  }
  return tokens;
}

size_t closingBracket(Tokens tokens, size_t open) {
  int depth = 0;
  for (size_t at = open; at < tokens.size(); ++at) {
    if (tokens[at].opens()) ++depth;
    if (tokens[at].closes() && --depth == 0) return at;
  }
  return tokens.size();
}

size_t findOutsideBrackets(Tokens tokens, std::string_view text, size_t from) {
  for (size_t at = from; at < tokens.size(); ++at) {
    if (tokens[at].text == text) return at;
    if (tokens[at].opens()) at = closingBracket(tokens, at);
  }
  return tokens.size();
}

bool mentions(Tokens tokens, std::initializer_list<std::string_view> texts) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return token.isAnyOf(texts); });
}

size_t matchingAngle(Tokens tokens, size_t from, int step) {
  // Most angles are comparisons, and each must not cost a search of the whole file.
  constexpr int kMostTokens = 4096;
  int angles = 0;
  int brackets = 0;
  int left = kMostTokens;
  for (size_t at = from; at < tokens.size() && tokens[at].text != ";" && left-- > 0;
       at += static_cast<size_t>(step)) {
    const Token& token = tokens[at];
    brackets += static_cast<int>(token.opens()) - static_cast<int>(token.closes());
    if (brackets * step < 0) break;
    if (brackets != 0) continue;
    if (at != from && startsOrEqual(tokens, at)) continue;
    angles += static_cast<int>(token.text == "<") - static_cast<int>(token.text == ">");
    if (angles == 0) return at;
  }
  return tokens.size();
}

bool opensLaunch(Tokens tokens, size_t at) {
  return at > 0 && at + 2 < tokens.size() && tokens[at].text == "<" && tokens[at + 1].text == "<" &&
         tokens[at + 2].text == "<" && !tokens[at - 1].isAnyOf({"operator", "<"});
}

size_t findTriple(Tokens tokens, std::string_view character, size_t from) {
  for (size_t at = findOutsideBrackets(tokens, character, from); at < tokens.size();) {
    size_t end = at;
    while (end < tokens.size() && tokens[end].text == character) ++end;
    if (end - at >= 3) return end - 3;
    at = findOutsideBrackets(tokens, character, end);
  }
  return tokens.size();
}

std::vector<Tokens> splitAtCommas(Tokens tokens, bool angles) {
  if (tokens.empty()) return {};
  std::vector<Tokens> parts;
  size_t start = 0;
  int angleDepth = 0;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].opens()) {
      at = closingBracket(tokens, at);
    } else if (startsOrEqual(tokens, at)) {
      ++at;
    } else if (angles && tokens[at].text == "<") {
      ++angleDepth;
    } else if (angleDepth > 0 && tokens[at].text == ">") {
      --angleDepth;
    } else if (angleDepth == 0 && tokens[at].text == ",") {
      parts.push_back(tokens.subspan(start, at - start));
      start = at + 1;
    }
  }
  parts.push_back(tokens.subspan(start));
  return parts;
}

QByteArray spell(Tokens tokens) {
  QByteArray text;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (at > 0 && tokens[at].offset != tokens[at - 1].end()) text += ' ';
    text += tokens[at].bytes();
  }
  // A literal may go on over a line end.
  return text.replace("\\\n", "").replace('\n', ' ');
}

std::vector<std::vector<Token>> preprocessorLines(Tokens tokens) {
  std::vector<std::vector<Token>> lines;
  for (const Token& token : tokens) {
    if (!token.preprocessor || token.kind == Token::Kind::Comment) continue;
    if (token.firstOnLine) lines.emplace_back();
    lines.back().push_back(token);
  }
  return lines;
}

}  // namespace kernelpad

#include "core/engine/sim/ptx/terms.h"

#include <charconv>

namespace kernelpad::sim::ptx {
namespace {

std::optional<u64> digitsValue(std::string_view digits, int base) {
  u64 value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  return value;
}

std::optional<Term> numberSpelled(std::string_view text) {
  const auto made = [](Term::Kind kind, std::optional<u64> bits) {
    return bits ? std::optional(Term{.kind = kind, .value = *bits}) : std::nullopt;
  };
  const int prefix = text.size() > 2 && text[0] == '0' ? text[1] | ' ' : 0;
  if (prefix == 'f') return made(Term::Kind::Single, digitsValue(text.substr(2), 16));
  if (prefix == 'd') return made(Term::Kind::Double, digitsValue(text.substr(2), 16));
  if (text.ends_with('U')) text.remove_suffix(1);
  if (prefix == 'x' || prefix == 'b')
    return made(Term::Kind::Integer, digitsValue(text.substr(2), prefix == 'x' ? 16 : 2));
  if (text.find_first_of(".eE") == std::string_view::npos)
    return made(Term::Kind::Integer, digitsValue(text, text[0] == '0' ? 8 : 10));
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return made(Term::Kind::Double, std::bit_cast<u64>(value));
}

Term readNumber(Lexer& lexer) {
  const bool negative = lexer.accept("-");
  auto number = lexer.at(Token::Kind::Number) ? numberSpelled(lexer.peek().text) : std::nullopt;
  if (!number) lexer.fail("a number");
  lexer.take();
  if (!negative) return *number;
  if (number->kind == Term::Kind::Integer)
    number->value = -number->value;
  else
    number->value ^= u64{1} << (number->kind == Term::Kind::Single ? 31 : 63);
  return *number;
}

u64 readOffset(Lexer& lexer) {
  u64 offset = 0;
  while (lexer.accept("+") || lexer.at("-")) offset += readInteger(lexer);
  return offset;
}

/// A number, or a name with an offset.
Term readAtom(Lexer& lexer) {
  const bool negated = lexer.accept("!");
  if (!negated && !lexer.at(Token::Kind::Word)) return readNumber(lexer);
  Term term{.kind = Term::Kind::Name, .negated = negated};
  term.name = lexer.expect(Token::Kind::Word, "a name");
  if (term.name == "generic" && lexer.accept("(")) {
    term.generic = true;
    term.name = lexer.expect(Token::Kind::Word, "a name");
    lexer.expect(")");
  }
  term.value = readOffset(lexer);
  return term;
}

Term readList(Lexer& lexer, Term::Kind kind, std::string_view closer) {
  Term list{.kind = kind};
  if (lexer.accept(closer)) return list;
  do {
    list.items.push_back(readAtom(lexer));
  } while (lexer.accept(","));
  lexer.expect(closer);
  return list;
}

Term readInitialValue(Lexer& lexer) {
  Term term = readAtom(lexer);
  if (term.kind != Term::Kind::Integer || !lexer.accept("(")) return term;
  Term masked = readAtom(lexer);
  masked.byteMask = term.value;
  lexer.expect(")");
  return masked;
}

}  // namespace

u64 readInteger(Lexer& lexer) {
  const Term number = readNumber(lexer);
  if (number.kind != Term::Kind::Integer) lexer.fail("an integer");
  return number.value;
}

Term readOperand(Lexer& lexer) {
  if (lexer.accept("{")) return readList(lexer, Term::Kind::Vector, "}");
  if (lexer.accept("(")) return readList(lexer, Term::Kind::Arguments, ")");
  if (lexer.accept("[")) {
    Term address = readAtom(lexer);
    address.kind = Term::Kind::Address;
    address.value += readOffset(lexer);
    if (lexer.accept(",")) {
      address.items = lexer.accept("{") ? readList(lexer, Term::Kind::Vector, "}").items
                                        : std::vector{readAtom(lexer)};
    }
    lexer.expect("]");
    return address;
  }
  Term term = readAtom(lexer);
  if (!lexer.accept("|")) return term;
  Term pair{.kind = Term::Kind::Pair};
  pair.items.push_back(std::move(term));
  pair.items.push_back(readAtom(lexer));
  return pair;
}

std::vector<Term> readInitialiser(Lexer& lexer) {
  std::vector<Term> values;
  size_t depth = 0;
  do {
    while (lexer.accept("{")) ++depth;
    if (!lexer.at("}")) values.push_back(readInitialValue(lexer));
    while (depth > 0 && lexer.accept("}")) --depth;
  } while (depth > 0 && lexer.accept(","));
  if (depth > 0) lexer.fail("}");
  return values;
}

}  // namespace kernelpad::sim::ptx

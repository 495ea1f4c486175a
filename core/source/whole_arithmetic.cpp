#include "core/source/whole_arithmetic.h"

#include <cmath>
#include <utility>

namespace kernelpad {
namespace {

class WholeArithmetic {
 public:
  WholeArithmetic(Tokens tokens, const NamedValues& names) : rest_(tokens), names_(names) {}

  std::optional<qint64> value() {
    constexpr size_t kMostTokens = 64;
    const double result = rest_.size() > kMostTokens ? NAN : shift();
    if (!rest_.empty() || !std::isfinite(result) || std::abs(result) > 0x1p52 ||
        result != std::trunc(result))
      return std::nullopt;
    return static_cast<qint64>(result);
  }

 private:
  bool take(std::string_view text, size_t times = 1) {
    if (rest_.size() < times || rest_[0].text != text || rest_[times - 1].text != text)
      return false;
    rest_ = rest_.subspan(times);
    return true;
  }

  double shift() {
    const double left = sum();
    if (take("<", 2)) return left * std::exp2(sum());
    return take(">", 2) ? std::floor(left / std::exp2(sum())) : left;
  }

  double sum() {
    double total = product();
    for (;;) {
      const bool adds = take("+");
      if (!adds && !take("-")) return total;
      total += adds ? product() : -product();
    }
  }

  double product() {
    double total = operand();
    for (;;) {
      const bool multiplies = take("*");
      if (!multiplies && !take("/")) return total;
      total = multiplies ? total * operand() : std::trunc(total / operand());
    }
  }

  double operand() {
    if (rest_.size() > 1 && rest_[1].text == "<" && take("static_cast"))
      rest_ = rest_.subspan(std::min(matchingAngle(rest_, 0) + 1, rest_.size()));
    if (rest_.size() > 1 && isWholeType(rest_[0])) rest_ = rest_.subspan(1);
    if (take("(")) {
      const bool casts = !rest_.empty() && isWholeType(rest_[0]);
      while (!rest_.empty() && isWholeType(rest_[0])) rest_ = rest_.subspan(1);
      if (casts) return take(")") ? operand() : NAN;
      const double inner = shift();
      return take(")") ? inner : NAN;
    }
    if (rest_.empty()) return NAN;
    const Token& token = std::exchange(rest_, rest_.subspan(1))[0];
    if (token.kind == Token::Kind::Number) return numberIn(token);
    const std::optional<qint64> named =
        token.isIdentifier() && names_ ? names_(token) : std::nullopt;
    return named ? static_cast<double>(*named) : NAN;
  }

  static double numberIn(const Token& token) {
    QByteArray digits = token.bytes().toLower().replace('\'', "");
    while (digits.endsWith('u') || digits.endsWith('l')) digits.chop(1);
    bool read = false;
    if (const qint64 whole = digits.toLongLong(&read, 0); read) return static_cast<double>(whole);
    const double real = digits.toDouble(&read);
    return read ? real : NAN;
  }

  Tokens rest_;
  const NamedValues& names_;
};

}  // namespace

bool isWholeType(const Token& token) {
  return token.isAnyOf({"int", "unsigned", "long", "size_t", "uint", "int64_t", "uint64_t"});
}

std::optional<qint64> wholeValueOf(Tokens expression, const NamedValues& names) {
  return WholeArithmetic(expression, names).value();
}

}  // namespace kernelpad

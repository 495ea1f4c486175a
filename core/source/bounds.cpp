#include "core/source/bounds.h"

#include <climits>

namespace kernelpad {
namespace {

using MaybeBounds = BoundedExpressions::Value;

Bounds truthOf(bool surely, bool surelyNot) { return {surely ? 1 : 0, surelyNot ? 0 : 1}; }

bool isOneValue(const Bounds& bounds) { return bounds.low == bounds.high; }

/// For an operation that only rises or only falls with each operand.
template <class Operate>
MaybeBounds atCorners(const Bounds& a, const Bounds& b, const Operate& operate) {
  const auto [low, high] = std::minmax({operate(a.low, b.low), operate(a.low, b.high),
                                        operate(a.high, b.low), operate(a.high, b.high)});
  return low >= INT_MIN && high <= INT_MAX ? MaybeBounds({low, high}) : std::nullopt;
}

MaybeBounds remainderOf(const Bounds& a, const Bounds& b) {
  if (a.low < 0 || b.low < 1) return std::nullopt;
  if (isOneValue(a) && isOneValue(b)) return atCorners(a, b, std::modulus<>());
  return Bounds{0, std::min(a.high, b.high - 1)};
}

Bounds equalityOf(const Bounds& a, const Bounds& b) {
  return truthOf(isOneValue(a) && isOneValue(b) && a.low == b.low,
                 a.high < b.low || b.high < a.low);
}

}  // namespace

enum class BoundedExpressions::Operation {
  Input,
  Choose,
  Or,
  And,
  BitOr,
  BitXor,
  BitAnd,
  Equal,
  Unequal,
  Less,
  AtMost,
  Greater,
  AtLeast,
  ShiftLeft,
  ShiftRight,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  Least,
  Greatest,
  DivideUp
};

class BoundedExpressions::Parser {
 public:
  Parser(BoundedExpressions& owner, Tokens tokens, const Names& names)
      : owner_(owner), rest_(tokens), names_(names) {}

  std::optional<Id> whole() {
    const Id id = choice();
    return sound_ && rest_.empty() ? std::optional(id) : std::nullopt;
  }

 private:
  using enum Operation;

  struct Binary {
    std::string_view spelling;
    int precedence;
    Operation operation;
  };
  /// A spelling stands before any that it starts with.
  static constexpr Binary kBinaries[] = {
      {"||", 1, Or},      {"or", 1, Or},        {"&&", 2, And},        {"and", 2, And},
      {"|", 3, BitOr},    {"^", 4, BitXor},     {"&", 5, BitAnd},      {"==", 6, Equal},
      {"!=", 6, Unequal}, {"<<", 8, ShiftLeft}, {">>", 8, ShiftRight}, {"<=", 7, AtMost},
      {">=", 7, AtLeast}, {"<", 7, Less},       {">", 7, Greater},     {"+", 9, Add},
      {"-", 9, Subtract}, {"*", 10, Multiply},  {"/", 10, Divide},     {"%", 10, Remainder}};
  static constexpr int kDeepest = 200;

  /// How many of the next tokens spell this, with nothing between them, or 0.
  size_t lengthOf(std::string_view spelling) const {
    if (!rest_.empty() && rest_[0].text == spelling) return 1;
    const bool pair = spelling.size() == 2 && rest_.size() > 1 && !rest_[0].isIdentifier() &&
                      rest_[0].end() == rest_[1].offset && rest_[0].text == spelling.substr(0, 1) &&
                      rest_[1].text == spelling.substr(1);
    return pair ? 2 : 0;
  }

  bool take(std::string_view spelling) {
    const size_t length = lengthOf(spelling);
    rest_ = rest_.subspan(length);
    return length > 0;
  }

  void expect(std::string_view spelling) { sound_ = take(spelling) && sound_; }

  Id giveUp() {
    sound_ = false;
    rest_ = {};
    return owner_.addInput();
  }

  Id constant(qint64 value) { return owner_.addInput(Bounds{value, value}); }

  Id combine(Operation operation, Id a, Id b, Id c = 0) {
    Node& node = owner_.nodes_.emplace_back(Node{operation, {a, b, c}});
    node.value = owner_.compute(node);
    return owner_.nodes_.size() - 1;
  }

  Id nested(Id (Parser::*part)()) {
    if (depth_ == kDeepest) return giveUp();
    ++depth_;
    const Id id = (this->*part)();
    --depth_;
    return id;
  }

  Id choice() {
    const Id condition = binary(1);
    if (!take("?")) return condition;
    const Id first = nested(&Parser::choice);
    expect(":");
    const Id second = nested(&Parser::choice);
    return combine(Choose, first, second, condition);
  }

  Id binary(int lowest) {
    Id left = unary();
    while (true) {
      const Binary* next = std::ranges::find_if(
          kBinaries, [this](const Binary& each) { return lengthOf(each.spelling) > 0; });
      if (next == std::end(kBinaries) || next->precedence < lowest) return left;
      take(next->spelling);
      const Id right = binary(next->precedence + 1);
      left = combine(next->operation, left, right);
    }
  }

  Id unary() {
    for (const auto& [spelling, operation] :
         {std::pair{"-", Subtract}, {"+", Add}, {"!", Equal}, {"not", Equal}}) {
      if (!take(spelling)) continue;
      const Id operand = nested(&Parser::unary);
      return combine(operation, constant(0), operand);
    }
    return primary();
  }

  Id primary() {
    if (rest_.empty()) return giveUp();
    if (take("(")) {
      const Id inner = nested(&Parser::choice);
      expect(")");
      return inner;
    }
    const Token token = rest_[0];
    rest_ = rest_.subspan(1);
    if (token.kind == Token::Kind::Number) {
      // A suffix, a point or a leading zero would give it another type or base.
      bool plain = false;
      const int value = token.bytes().toInt(&plain);
      return plain && token.bytes() == QByteArray::number(value) ? constant(value)
                                                                 : owner_.addInput();
    }
    if (const std::optional<Id> named = names_(token)) return *named;
    if (token.isAnyOf({"true", "false"})) return constant(token.text == "true" ? 1 : 0);
    return lengthOf("(") > 0 ? call(token) : giveUp();
  }

  Id call(const Token& name) {
    if (name.text == "sizeof") {
      rest_ = rest_.subspan(std::min(closingBracket(rest_, 0) + 1, rest_.size()));
      return owner_.addInput();
    }
    for (const auto& [spelling, operation] :
         {std::pair{"min", Least}, {"max", Greatest}, {"ceil_div", DivideUp}}) {
      if (name.text != spelling) continue;
      expect("(");
      const Id first = nested(&Parser::choice);
      expect(",");
      const Id second = nested(&Parser::choice);
      expect(")");
      return combine(operation, first, second);
    }
    return giveUp();
  }

  BoundedExpressions& owner_;
  Tokens rest_;
  const Names& names_;
  int depth_ = 0;
  bool sound_ = true;
};

BoundedExpressions::Id BoundedExpressions::addInput(const Value& value) {
  nodes_.push_back({Operation::Input, {}, value});
  return nodes_.size() - 1;
}

std::optional<BoundedExpressions::Id> BoundedExpressions::add(Tokens expression,
                                                              const Names& names) {
  return Parser(*this, expression, names).whole();
}

void BoundedExpressions::evaluate() {
  for (Node& node : nodes_) {
    if (node.operation != Operation::Input) node.value = compute(node);
  }
}

BoundedExpressions::Value BoundedExpressions::compute(const Node& node) const {
  const Value& a = valueOf(node.operands[0]);
  const Value& b = valueOf(node.operands[1]);
  const auto surely = [](const Value& value) { return value && value->isTrue(); };
  const auto surelyNot = [](const Value& value) { return value && value->isFalse(); };
  if (node.operation == Operation::And)
    return truthOf(surely(a) && surely(b), surelyNot(a) || surelyNot(b));
  if (node.operation == Operation::Or)
    return truthOf(surely(a) || surely(b), surelyNot(a) && surelyNot(b));
  // Also for a choice, whose type both its sides decide.
  if (!a || !b) return std::nullopt;
  if (node.operation != Operation::Choose) return apply(node.operation, *a, *b);
  if (surely(valueOf(node.operands[2]))) return a;
  if (surelyNot(valueOf(node.operands[2]))) return b;
  return Bounds{std::min(a->low, b->low), std::max(a->high, b->high)};
}

BoundedExpressions::Value BoundedExpressions::apply(Operation operation, const Bounds& a,
                                                    const Bounds& b) {
  using enum Operation;
  const auto provided = [&](bool defined, const auto& operate) {
    return defined ? atCorners(a, b, operate) : std::nullopt;
  };
  const bool exact = isOneValue(a) && isOneValue(b);
  const bool shifts = a.low >= 0 && b.low >= 0 && b.high < 32;
  switch (operation) {
    case BitOr:
      return provided(exact, std::bit_or<>());
    case BitXor:
      return provided(exact, std::bit_xor<>());
    case BitAnd:
      return provided(exact, std::bit_and<>());
    case Equal:
      return equalityOf(a, b);
    case Unequal:
      return truthOf(equalityOf(a, b).isFalse(), equalityOf(a, b).isTrue());
    case Less:
      return truthOf(a.high < b.low, a.low >= b.high);
    case AtMost:
      return truthOf(a.high <= b.low, a.low > b.high);
    case Greater:
      return apply(Less, b, a);
    case AtLeast:
      return apply(AtMost, b, a);
    case ShiftLeft:
      return provided(shifts, [](qint64 x, qint64 y) { return x << y; });
    case ShiftRight:
      return provided(shifts, [](qint64 x, qint64 y) { return x >> y; });
    case Add:
      return atCorners(a, b, std::plus<>());
    case Subtract:
      return atCorners(a, b, std::minus<>());
    case Multiply:
      return atCorners(a, b, std::multiplies<>());
    case Divide:
      return provided(b.isTrue(), std::divides<>());
    case Remainder:
      return remainderOf(a, b);
    case Least:
      return Bounds{std::min(a.low, b.low), std::min(a.high, b.high)};
    case Greatest:
      return Bounds{std::max(a.low, b.low), std::max(a.high, b.high)};
    case DivideUp:
      return provided(a.low >= 0 && b.low > 0, [](qint64 x, qint64 y) { return (x + y - 1) / y; });
    default:
      return std::nullopt;
  }
}

}  // namespace kernelpad

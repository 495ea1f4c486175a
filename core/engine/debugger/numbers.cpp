#include "core/engine/debugger/numbers.h"

#include <cmath>

#include "core/model/elements.h"

namespace kernelpad::sim {
namespace {

using ptx::DebugType;

bool isRealType(const DebugType* type) {
  return type->kind == DebugType::Kind::Float || type->kind == DebugType::Kind::BrainFloat;
}

bool isPointer(const Datum& datum) { return datum.type->kind == DebugType::Kind::Pointer; }

double asReal(const Datum& number) {
  using kernelpad_layout::Scalar;
  const DebugType& type = *number.type;
  if (isRealType(&type))
    return realValue(number.bits,
                     type.kind == DebugType::Kind::Float ? Scalar::Float : Scalar::BrainFloat,
                     static_cast<qint64>(type.bytes));
  return type.kind == DebugType::Kind::Signed ? static_cast<double>(static_cast<i64>(number.bits))
                                              : static_cast<double>(number.bits);
}

Datum wholeDatum(const DebugType* type, ValueState state, u64 bits) {
  const Type width{
      type->kind == DebugType::Kind::Signed ? Type::Kind::Signed : Type::Kind::Unsigned,
      static_cast<u8>(8 * type->bytes)};
  return {type, state, std::nullopt, width.extend(bits)};
}

/// Of a float or a double. Rounding a double's sum, product or quotient gives a float's.
Datum realDatum(const DebugType* type, ValueState state, double value) {
  return {type, state, std::nullopt,
          realBits(value, kernelpad_layout::Scalar::Float, static_cast<qint64>(type->bytes))};
}

Datum truthDatum(ValueState state, bool value) {
  return wholeDatum(numberType("bool"), state, value ? 1 : 0);
}

ValueState stateOfBoth(const Datum& left, const Datum& right) {
  return left.state != ValueState::Known ? left.state : right.state;
}

/// By C's usual conversions. Halves are worked with as floats.
const DebugType* commonType(const Datum& left, const Datum& right) {
  const auto any = [&](const auto& holds) { return holds(left.type) || holds(right.type); };
  if (any([](auto type) { return isRealType(type) && type->bytes == 8; }))
    return numberType("double");
  if (any(isRealType)) return numberType("float");
  const u64 bytes = std::max({u64{4}, left.type->bytes, right.type->bytes});
  const bool isUnsigned = any(
      [bytes](auto type) { return type->bytes == bytes && type->kind != DebugType::Kind::Signed; });
  return numberType(std::string(isUnsigned ? "unsigned " : "") + (bytes == 8 ? "long" : "int"));
}

template <class Number>
std::optional<bool> comparison(const std::string& sign, Number a, Number b) {
  if (sign == "==" || sign == "!=") return (a == b) == (sign == "==");
  if (sign == "<" || sign == "<=") return a < b || (sign == "<=" && a == b);
  if (sign == ">" || sign == ">=") return a > b || (sign == ">=" && a == b);
  return std::nullopt;
}

Datum realOperation(const std::string& sign, const Datum& left, const Datum& right) {
  const ValueState state = stateOfBoth(left, right);
  const double a = asReal(left);
  const double b = asReal(right);
  if (const std::optional<bool> holds = comparison(sign, a, b)) return truthDatum(state, *holds);
  if (sign == "+" || sign == "-") return realDatum(left.type, state, sign == "+" ? a + b : a - b);
  if (sign == "*" || sign == "/") return realDatum(left.type, state, sign == "*" ? a * b : a / b);
  throw Meaningless{QString("%1 needs whole numbers.").arg(sign.c_str())};
}

/// Absent where C leaves the result undefined.
std::optional<u64> wholeResult(char sign, u64 a, u64 b, const DebugType& type) {
  const bool isSigned = type.kind == DebugType::Kind::Signed;
  const auto x = static_cast<i64>(a);
  const auto y = static_cast<i64>(b);
  if ((sign == '<' || sign == '>') && b >= 8 * type.bytes) return std::nullopt;
  if ((sign == '/' || sign == '%') && (b == 0 || (isSigned && x == INT64_MIN && y == -1)))
    return std::nullopt;
  switch (sign) {
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b;
    case '/':
      return isSigned ? x / y : a / b;
    case '%':
      return isSigned ? x % y : a % b;
    case '&':
      return a & b;
    case '|':
      return a | b;
    case '^':
      return a ^ b;
    case '<':
      return a << b;
    default:
      return isSigned ? x >> b : a >> b;
  }
}

Datum wholeOperation(const std::string& sign, const Datum& left, const Datum& right) {
  const ValueState state = stateOfBoth(left, right);
  const std::optional<bool> holds =
      left.type->kind == DebugType::Kind::Signed
          ? comparison(sign, static_cast<i64>(left.bits), static_cast<i64>(right.bits))
          : comparison(sign, left.bits, right.bits);
  if (holds) return truthDatum(state, *holds);
  const std::optional<u64> result = wholeResult(sign[0], left.bits, right.bits, *left.type);
  return wholeDatum(left.type, result || state != ValueState::Known ? state : ValueState::Undefined,
                    result.value_or(0));
}

Datum pointerOperation(const std::string& sign, const Datum& left, const Datum& right) {
  const ValueState state = stateOfBoth(left, right);
  if (isRealType(left.type) || isRealType(right.type))
    throw Meaningless{"An index must be a whole number."};
  if (const std::optional<bool> holds = comparison(sign, left.bits, right.bits))
    return truthDatum(state, *holds);
  const Datum& pointer = isPointer(left) ? left : right;
  const u64 unit = std::max<u64>(pointer.type->target->bytes, 1);
  const bool both = isPointer(left) && isPointer(right);
  if (both && sign == "-")
    return wholeDatum(numberType("long"), state,
                      static_cast<i64>(left.bits - right.bits) / static_cast<i64>(unit));
  const u64 distance = (isPointer(left) ? right : left).bits * unit;
  if (!both && sign == "+") return {pointer.type, state, std::nullopt, pointer.bits + distance};
  if (!both && sign == "-" && isPointer(left))
    return {pointer.type, state, std::nullopt, pointer.bits - distance};
  throw Meaningless{QString("%1 cannot be used on a pointer in this way.").arg(sign.c_str())};
}

}  // namespace

const DebugType* numberType(std::string_view name) {
  using enum DebugType::Kind;
  static const std::array<DebugType, 7> kTypes{{{Signed, "int", 4},
                                                {Unsigned, "unsigned int", 4},
                                                {Signed, "long", 8},
                                                {Unsigned, "unsigned long", 8},
                                                {Float, "float", 4},
                                                {Float, "double", 8},
                                                {Bool, "bool", 1}}};
  return &*std::ranges::find(kTypes, name, &DebugType::name);
}

bool isTrue(const Datum& number) {
  return isRealType(number.type) ? asReal(number) != 0 : number.bits != 0;
}

Datum converted(const Datum& number, const DebugType* type) {
  if (type->kind == DebugType::Kind::Bool) return truthDatum(number.state, isTrue(number));
  if (isRealType(type)) return realDatum(type, number.state, asReal(number));
  if (!isRealType(number.type)) return wholeDatum(type, number.state, number.bits);
  const bool isSigned = type->kind == DebugType::Kind::Signed;
  const double end = std::ldexp(1, static_cast<int>(8 * type->bytes) - (isSigned ? 1 : 0));
  const double value = std::trunc(asReal(number));
  if (std::isnan(value) || value < (isSigned ? -end : 0) || value >= end)
    return {type, number.state == ValueState::Known ? ValueState::Undefined : number.state};
  return wholeDatum(type, number.state,
                    isSigned ? static_cast<i64>(value) : static_cast<u64>(value));
}

Datum signOperation(const std::string& sign, const Datum& operand) {
  if (sign == "!") return truthDatum(operand.state, !isTrue(operand));
  if (isPointer(operand) || (sign == "~" && isRealType(operand.type)))
    throw Meaningless{
        QString("%1 cannot be used on a %2.").arg(sign.c_str(), typeName(*operand.type))};
  const Datum value = converted(operand, commonType(operand, operand));
  if (sign == "+") return value;
  if (isRealType(value.type)) return realDatum(value.type, value.state, -asReal(value));
  return wholeDatum(value.type, value.state, sign == "-" ? -value.bits : ~value.bits);
}

Datum binaryOperation(const std::string& sign, const Datum& left, const Datum& right) {
  if (sign == "&&" || sign == "||") {
    const bool decided = left.state != ValueState::Known || isTrue(left) == (sign == "||");
    return converted(decided ? left : right, numberType("bool"));
  }
  if (isPointer(left) || isPointer(right)) return pointerOperation(sign, left, right);
  const DebugType* type = commonType(left, right);
  if (isRealType(type)) return realOperation(sign, converted(left, type), converted(right, type));
  if (sign == "<<" || sign == ">>")
    return wholeOperation(sign, converted(left, commonType(left, left)), right);
  return wholeOperation(sign, converted(left, type), converted(right, type));
}

Datum chosen(const Datum& test, const Datum& first, const Datum& second) {
  Datum value = isTrue(test) ? first : second;
  if (isPointer(first) || isPointer(second))
    value.type = isPointer(first) ? first.type : second.type;
  else if (first.type != second.type)
    value = converted(value, commonType(first, second));
  value.state = stateOfBoth(test, value);
  return value;
}

Datum called(const std::string& function, const std::vector<Datum>& arguments) {
  const Datum& a = arguments.front();
  const Datum& b = arguments.back();
  if (arguments.size() == 1 && (function == "isnan" || function == "isinf"))
    return truthDatum(a.state, function == "isnan" ? std::isnan(asReal(a)) : std::isinf(asReal(a)));
  if (arguments.size() == 1 && (function == "abs" || function == "fabs" || function == "fabsf"))
    return signOperation(std::signbit(asReal(a)) ? "-" : "+", a);
  if (arguments.size() == 2 && (function == "min" || function == "max")) {
    const Datum first = binaryOperation(function == "min" ? "<" : ">", a, b);
    return chosen(truthDatum(first.state, isTrue(first) || std::isnan(asReal(b))), a, b);
  }
  throw Meaningless{
      "The debugger can call only abs(x), isnan(x), isinf(x), min(x, y) and max(x, y)."};
}

}  // namespace kernelpad::sim

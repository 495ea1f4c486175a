#include "core/engine/debugger/evaluator.h"

#include <ranges>

#include "core/engine/debugger/numbers.h"
#include "core/engine/sim/code/inspection.h"

namespace kernelpad::sim {
namespace {

using ptx::DebugType;

/// `budget` ends the search in a damaged record that seems to hold itself.
void gatherMembers(const DebugType& record, u64 offset, int depth, int& budget,
                   std::vector<DebugType::Member>& all) {
  constexpr int kDeepestBase = 32;
  for (DebugType::Member member : record.members) {
    if (--budget < 0) return;
    member.offset += offset;
    if (!member.name.empty())
      all.push_back(std::move(member));
    else if (depth < kDeepestBase)
      gatherMembers(*member.type, member.offset, depth + 1, budget, all);
  }
}

ValueState stateOfByte(u8 state) {
  if (state == Written) return ValueState::Known;
  if (state == Unwritten) return ValueState::Unset;
  return state == Copied ? ValueState::Undefined : ValueState::Pending;
}

[[noreturn]] void lacksName(const WatchExpression& name) {
  throw Meaningless{QString("There is no variable %1 here.").arg(name.text.c_str())};
}

}  // namespace

std::vector<DebugType::Member> membersOf(const DebugType& record) {
  std::vector<DebugType::Member> all;
  int budget = 4096;
  gatherMembers(record, 0, 0, budget, all);
  return all;
}

bool isScalar(const DebugType& type) {
  return type.kind != DebugType::Kind::Unknown && type.kind <= DebugType::Kind::Reference;
}

QString typeName(const DebugType& type) {
  if (type.kind == DebugType::Kind::Pointer) return typeName(*type.target) + '*';
  if (type.kind == DebugType::Kind::Reference) return typeName(*type.target) + '&';
  QString extents;
  const DebugType* element = &type;
  for (; element->kind == DebugType::Kind::Array; element = element->target)
    extents += element->count == 0 ? "[]" : QString("[%1]").arg(element->count);
  if (element != &type) return typeName(*element) + extents;
  const QString name = plainName(type.name);
  return name.startsWith("{lambda") || (name.startsWith("_Z") && name.contains("Ul")) ? "lambda"
                                                                                      : name;
}

Datum Evaluator::read(Datum datum) const {
  if (!datum.address || datum.state != ValueState::Known) {
    if (isScalar(*datum.type)) datum.address.reset();
    return datum;
  }
  const u64 count =
      datum.fieldBits != 0 ? (datum.fieldShift + datum.fieldBits + 7) / 8 : datum.type->bytes;
  const std::optional<ByteView> bytes = view_.bytesAt(*datum.address, count, lane_);
  if (!isScalar(*datum.type)) {
    const std::span states(bytes ? bytes->states : nullptr, bytes ? count : 0);
    if (!bytes) datum.state = ValueState::OutOfBounds;
    if (!states.empty() && std::ranges::find(states, Written) == states.end())
      datum.state = stateOfByte(states[0]);
    return datum;
  }
  if (!bytes) return {datum.type, ValueState::OutOfBounds};
  Datum value{datum.type};
  for (u64 byte = count; byte-- > 0;) {
    value.bits = value.bits << 8 | bytes->data[byte];
    if (bytes->states[byte] != Written) value.state = stateOfByte(bytes->states[byte]);
  }
  const bool isSigned = datum.type->kind == DebugType::Kind::Signed;
  const Type width{isSigned ? Type::Kind::Signed : Type::Kind::Unsigned,
                   static_cast<u8>(datum.fieldBits != 0 ? datum.fieldBits : 8 * count)};
  value.bits = width.extend(value.bits >> datum.fieldShift);
  if (datum.type->kind >= DebugType::Kind::Pointer) value.bits = tag::removed(value.bits);
  return value;
}

Datum Evaluator::pointee(const Datum& pointer) const {
  const Datum value = read(pointer);
  return {pointer.type->target, value.state, value.bits};
}

Datum Evaluator::member(const Datum& record, const DebugType::Member& member) const {
  const Datum part{member.type, record.state, record.address.value_or(0) + member.offset,
                   0,           member.bits,  member.shift};
  return part.type->kind == DebugType::Kind::Reference ? pointee(part) : part;
}

Datum Evaluator::element(const Datum& array, u64 index) {
  const DebugType& type = *array.type;
  const bool outside = array.state == ValueState::Known && type.count != 0 && index >= type.count;
  return {type.target, outside ? ValueState::OutOfBounds : array.state,
          array.address.value_or(0) + index * type.target->bytes};
}

Datum Evaluator::variable(const FrameView::Variable& variable) const {
  Datum datum{variable.type, ValueState::Known, variable.address.value_or(0)};
  if (variable.scope != nullptr) datum.state = view_.presenceIn(*variable.scope, lane_);
  if (datum.state == ValueState::Known && !variable.address) datum.state = ValueState::NotKept;
  return datum.type->kind == DebugType::Kind::Reference ? pointee(datum) : datum;
}

std::optional<Datum> Evaluator::memberNamed(Datum whole, const std::string& name) const {
  if (whole.type->kind == DebugType::Kind::Pointer) whole = pointee(whole);
  // A class's own members come after those of its bases, which they hide.
  const std::vector<DebugType::Member> members = membersOf(*whole.type);
  for (const DebugType::Member& each : members | std::views::reverse)
    if (each.name == name) return member(whole, each);
  return std::nullopt;
}

std::optional<Datum> Evaluator::global(const WatchExpression& name) const {
  std::vector<FrameView::Variable> found;
  const auto consider = [&](const SourceMap::Global& global) {
    if (global.name != name.text || (name.integer != 0 && name.integer != global.variable->line))
      return;
    if (std::optional<FrameView::Variable> each = view_.variableOf(global)) found.push_back(*each);
  };
  for (const SourceMap::Global* used : view_.code().globals) consider(*used);
  if (found.empty()) {
    // What the function does not name may lie in any namespace, so a macro comes first.
    if (const std::optional<Datum> expanded = macro(name)) return expanded;
    std::ranges::for_each(view_.map().globals(), consider);
  }
  if (found.size() > 1)
    throw Meaningless{
        QString("Several variables are named %1. For the one of line %2, write %1@%2.")
            .arg(name.text.c_str())
            .arg(found[0].line)};
  if (!found.empty()) return variable(found[0]);
  for (const FrameView::Variable& shared : view_.untypedShared())
    if (shared.name == name.text) return variable(shared);
  if (name.text == "warpSize")
    return Datum{numberType("int"), ValueState::Known, std::nullopt, kLanes};
  std::optional<Datum> constant;
  for (const DebugType& type : view_.map().types()) {
    for (const auto& [symbol, bits] : type.enumerators) {
      if (symbol.find(name.text) == std::string::npos || plainName(symbol) != name.text.c_str())
        continue;
      const Datum value =
          converted({numberType("long"), ValueState::Known, std::nullopt, bits}, &type);
      if (constant && constant->bits != value.bits)
        throw Meaningless{
            QString("Several enumerations have a %1. Write its number.").arg(name.text.c_str())};
      constant = value;
    }
  }
  return constant;
}

Datum Evaluator::named(const WatchExpression& name) const {
  const FrameView::Variable* undeclared = nullptr;
  const FrameView::Variable* self = nullptr;
  for (const FrameView::Variable& local : view_.locals() | std::views::reverse) {
    if (local.name == "this") self = &local;
    if (local.name != name.text || (name.integer != 0 && name.integer != local.line)) continue;
    if (local.declared) return variable(local);
    undeclared = &local;
  }
  if (self != nullptr && name.integer == 0) {
    if (const std::optional<Datum> own = memberNamed(variable(*self), name.text)) return *own;
  }
  if (const std::optional<Datum> outer = global(name)) return *outer;
  if (undeclared == nullptr) lacksName(name);
  return variable(*undeclared);
}

std::optional<Datum> Evaluator::macro(const WatchExpression& name) const {
  const auto found = view_.map().macros().find(name.text);
  if (found == view_.map().macros().end() || name.integer != 0 || inMacro_) return std::nullopt;
  if (!found->second) throw Meaningless{found->second.error().message};
  Evaluator within = *this;
  within.inMacro_ = true;
  try {
    return within.evaluate(*found->second);
  } catch (const Meaningless&) {
    throw Meaningless{cannotWorkOutMacro(name.text.c_str())};
  }
}

std::optional<Datum> Evaluator::builtIn(const WatchExpression& member) const {
  static const std::map<std::string, Special> kVectors = {{"threadIdx", ThreadIndex},
                                                          {"blockIdx", BlockIndex},
                                                          {"blockDim", BlockSize},
                                                          {"gridDim", GridSize}};
  const WatchExpression& whole = member.operands[0];
  const auto found = kVectors.find(whole.text);
  if (whole.kind != WatchExpression::Kind::Name || found == kVectors.end() ||
      member.text.size() != 1 || member.text < "x" || member.text > "z")
    return std::nullopt;
  return Datum{numberType("unsigned int"), ValueState::Known, std::nullopt,
               view_.step().warp.specials[found->second + member.text[0] - 'x'][lane_]};
}

Datum Evaluator::operand(const WatchExpression& expression) const {
  const Datum datum = evaluate(expression);
  if (datum.type->kind == DebugType::Kind::Array)
    return {view_.map().pointerTo(datum.type->target), datum.state, std::nullopt,
            datum.address.value_or(0)};
  if (!isScalar(*datum.type))
    throw Meaningless{
        QString("A %1 is not a number. Name one of its members.").arg(typeName(*datum.type))};
  // C makes an int of a narrow bit-field, even of an unsigned one.
  const bool narrow = datum.fieldBits != 0 && datum.fieldBits < 32;
  return narrow ? converted(read(datum), numberType("int")) : read(datum);
}

Datum Evaluator::subscript(const WatchExpression& expression) const {
  const Datum whole = evaluate(expression.operands[0]);
  const Datum index = operand(expression.operands[1]);
  const bool isArray = whole.type->kind == DebugType::Kind::Array;
  if (!isArray && whole.type->kind != DebugType::Kind::Pointer)
    throw Meaningless{QString("Only an array or a pointer takes an index, and this is a %1.")
                          .arg(typeName(*whole.type))};
  if (index.type->kind > DebugType::Kind::Unsigned)
    throw Meaningless{"An index must be a whole number."};
  if (!isArray) return pointee(binaryOperation("+", read(whole), index));
  Datum part = element(whole, index.bits);
  if (index.state != ValueState::Known) part.state = index.state;
  return part;
}

Datum Evaluator::unary(const WatchExpression& expression) const {
  if (expression.text == "&") {
    const Datum object = evaluate(expression.operands[0]);
    if (!object.address || object.fieldBits != 0) throw Meaningless{"That has no address."};
    return {view_.map().pointerTo(object.type), object.state, std::nullopt, *object.address};
  }
  const Datum value = operand(expression.operands[0]);
  if (expression.text != "*") return signOperation(expression.text, value);
  if (value.type->kind != DebugType::Kind::Pointer)
    throw Meaningless{QString("* needs a pointer, and this is a %1.").arg(typeName(*value.type))};
  return pointee(value);
}

Datum Evaluator::evaluate(const WatchExpression& expression) const {
  using enum WatchExpression::Kind;
  const std::vector<WatchExpression>& operands = expression.operands;
  switch (expression.kind) {
    case Integer:
      return {numberType(expression.text), ValueState::Known, std::nullopt, expression.integer};
    case Real:
      return converted({numberType("double"), ValueState::Known, std::nullopt,
                        std::bit_cast<u64>(expression.real)},
                       numberType(expression.text));
    case Name:
      return named(expression);
    case Member: {
      if (const std::optional<Datum> special = builtIn(expression)) return *special;
      const Datum whole = evaluate(operands[0]);
      if (const std::optional<Datum> part = memberNamed(whole, expression.text)) return *part;
      throw Meaningless{
          QString("A %1 has no member %2.").arg(typeName(*whole.type), expression.text.c_str())};
    }
    case Index:
      return subscript(expression);
    case Unary:
      return unary(expression);
    case Binary:
      return binaryOperation(expression.text, operand(operands[0]), operand(operands[1]));
    case Choice:
      return chosen(operand(operands[0]), operand(operands[1]), operand(operands[2]));
    case Cast:
      return converted(operand(operands[0]), numberType(expression.text));
    case Call:
      break;
  }
  std::vector<Datum> arguments;
  arguments.reserve(operands.size());
  for (const WatchExpression& argument : operands) arguments.push_back(operand(argument));
  return called(expression.text, arguments);
}

bool Evaluator::holds(const WatchExpression& condition) const {
  const Datum value = operand(condition);
  return value.state == ValueState::Known && isTrue(value);
}

}  // namespace kernelpad::sim

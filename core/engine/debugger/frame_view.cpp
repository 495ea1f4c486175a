#include "core/engine/debugger/frame_view.h"

#include "core/engine/sim/code/inspection.h"
#include "core/source/debug_markers.h"

namespace kernelpad::sim {
namespace {

using ptx::DebugType;

u64 addressInFrame(const Frame& frame, const ptx::ScopedVariable& variable) {
  return layout::kStackBase + frame.stackOffset + frame.function->depotOffset + variable.offset;
}

/// The statement that lanes at `instruction` of `inner` are at in `frame`, or else kNoStatement.
u32 statementIn(const Frame& frame, const Frame* inner, const Instruction* instruction) {
  while (inner != nullptr && inner != &frame)
    std::tie(inner, instruction) = std::pair(inner->caller.get(), inner->call);
  if (inner == nullptr) return kNoStatement;
  const Instruction* last = &frame.function->code.back();
  while (instruction != last && instruction->statement == kNoStatement) ++instruction;
  return instruction->statement;
}

/// "x + 12", or "x + 50 bytes" where that is no whole element.
QString offsetText(const QString& name, i64 offset, u64 unit) {
  const bool whole = unit != 0 && offset % static_cast<i64>(unit) == 0;
  return QString("%1 %2 %3%4")
      .arg(name, offset < 0 ? "-" : "+",
           QString::number(std::abs(whole ? offset / static_cast<i64>(unit) : offset)),
           whole || offset == 0 ? "" : " bytes");
}

u64 innermostBytes(const DebugType* type) {
  while (type->kind == DebugType::Kind::Array) type = type->target;
  return type->bytes;
}

}  // namespace

FrameView::FrameView(const SourceMap& map, const Step& step, const Frame& frame,
                     const Instruction& instruction)
    : map_(map), step_(step), frame_(frame) {
  statements_.fill(kNoStatement);
  for (const Path& path : step.warp.paths) {
    const u32 statement = statementIn(frame, path.frame.get(), path.next);
    for (const int lane : Lanes(path.lanes)) statements_[lane] = statement;
  }
  for (const int lane : Lanes(step.lanes)) statements_[lane] = instruction.statement;
  const SourceMap::Statement* here = map.statementOf(*frame.function, instruction);
  for (const ptx::ScopedVariable& variable : code().variables) {
    if (here == nullptr || !variable.scope.holds(instruction.statement)) continue;
    if (std::optional<Variable> local = localOf(variable, here->at.line))
      locals_.push_back(std::move(*local));
  }
}

std::optional<FrameView::Variable> FrameView::localOf(const ptx::ScopedVariable& variable,
                                                      int line) const {
  using enum ShownValue::Kind;
  const std::string& name = variable.name;
  // The compiler's own are __T0 and so on. A static variable is among the module's.
  const bool madeUp =
      name.starts_with("__T") && name.size() > 3 && std::isdigit(static_cast<u8>(name[3])) != 0;
  if (madeUp || (!variable.symbol.empty() && !variable.symbol.starts_with("__local_depot")))
    return std::nullopt;
  Variable local{variable.isParameter ? Parameter : Local,
                 name,
                 variable.line,
                 variable.type,
                 std::nullopt,
                 &variable.scope};
  std::optional<ByteView> bytes;
  if (!variable.symbol.empty()) {
    local.address = addressInFrame(frame_, variable);
    bytes = bytesAt(*local.address, std::max<u64>(variable.type->bytes, 1), firstLane(step_.lanes));
  }
  const bool isSet = bytes && std::any_of(bytes->states, bytes->states + variable.type->bytes,
                                          [](u8 state) { return state != Unwritten; });
  local.declared = variable.isParameter || std::cmp_less(variable.line, line) ||
                   (std::cmp_equal(variable.line, line) && isSet);
  if (name.starts_with(kTemplateMarkerPrefix)) {
    local.kind = Parameter;
    local.name.erase(0, kTemplateMarkerPrefix.size());
  }
  const std::string_view marked = markedName(variable);
  if (marked.empty()) return local;
  if (!isSet) return std::nullopt;
  return Variable{Shared, std::string(marked), variable.line, sized(variable.type->target),
                  readBytes(bytes->data, 8)};
}

/// An `extern __shared__` array has as many elements as the launch gives it room for.
const DebugType* FrameView::sized(const DebugType* type) const {
  if (type->kind != DebugType::Kind::Array || type->count != 0 || type->target->bytes == 0)
    return type;
  return map_.arrayOf(type->target, step_.plan().dynamicSharedBytes / type->target->bytes);
}

u64 FrameView::bytesOf(const SharedPlacement& placement) const {
  return placement.variable->kind == SharedVariable::Kind::Dynamic ? step_.plan().dynamicSharedBytes
                                                                   : placement.variable->bytes;
}

std::optional<FrameView::Variable> FrameView::variableOf(const SourceMap::Global& global) const {
  const ptx::ScopedVariable& source = *global.variable;
  Variable variable{ShownValue::Kind::Global, global.name, source.line, source.type};
  if (global.declared->space != Space::Shared) {
    variable.address = step_.plan().program->symbols().address(source.symbol);
    if (variable.address) *variable.address += source.offset;
    return variable;
  }
  for (const SharedPlacement& placement : step_.plan().kernel->shared) {
    const SharedVariable::Kind kind = placement.variable->kind;
    if (global.declared->external ? kind != SharedVariable::Kind::Dynamic
                                  : kind != SharedVariable::Kind::Static ||
                                        placement.variable->order != global.declared->order)
      continue;
    return Variable{ShownValue::Kind::Shared, global.name, source.line, sized(source.type),
                    addressOf(placement)};
  }
  return std::nullopt;
}

std::vector<FrameView::Variable> FrameView::untypedShared() const {
  static const DebugType kWord{DebugType::Kind::Unknown, "word", 4};
  std::vector<Variable> all;
  for (const SharedPlacement& placement : step_.plan().kernel->shared) {
    const SharedVariable& variable = *placement.variable;
    if (variable.kind == SharedVariable::Kind::Reserved || map_.knowsShared(variable.name) ||
        bytesOf(placement) < kWord.bytes)
      continue;
    all.push_back({ShownValue::Kind::Shared, variable.name.toStdString(), 0,
                   map_.arrayOf(&kWord, bytesOf(placement) / kWord.bytes), addressOf(placement)});
  }
  return all;
}

ValueState FrameView::presenceOf(int lane) const {
  if (step_.thread(lane) >= step_.plan().threadCount()) return ValueState::NoThread;
  return hasLane(live_, lane) ? ValueState::Known : ValueState::Exited;
}

ValueState FrameView::presenceIn(const ptx::StatementRange& scope, int lane) const {
  if (const ValueState state = presenceOf(lane); state != ValueState::Known) return state;
  // A lane that waits at the very start of a scope has yet to enter it.
  const bool within = scope.holds(statements_[lane]) &&
                      (hasLane(step_.lanes, lane) || statements_[lane] != scope.first);
  return within ? ValueState::Known : ValueState::Elsewhere;
}

const SharedPlacement* FrameView::sharedNear(u64 address) const {
  if (layout::slotOf(address) != layout::kSharedSlot ||
      address - layout::kSharedWindow >= layout::kOtherBlock)
    return nullptr;
  const auto distance = [&](const SharedPlacement& placement) -> u64 {
    const u64 start = addressOf(placement);
    if (address < start) return start - address;
    return address - start < bytesOf(placement) ? 0 : address - start - bytesOf(placement) + 1;
  };
  const std::vector<SharedPlacement>& all = step_.plan().kernel->shared;
  return all.empty() ? nullptr : &*std::ranges::min_element(all, {}, distance);
}

std::optional<ByteView> FrameView::bytesAt(u64 address, u64 count, int lane) const {
  const auto within = [&](u64 start, u64 bytes, ByteView view) -> std::optional<ByteView> {
    const u64 offset = address - start;
    if (count > bytes || offset > bytes - count) return std::nullopt;
    return ByteView{view.data + offset, view.states + offset};
  };
  Block& block = step_.block;
  if (const SharedPlacement* shared = sharedNear(address))
    return within(addressOf(*shared), bytesOf(*shared), block.shared.from(shared->offset));
  if (layout::slotOf(address) == layout::kLocalSlot)
    return within(layout::kStackBase, step_.warp.stacks.stride(), step_.warp.stacks[lane]);
  if (layout::slotOf(address) == layout::kParameterSlot)
    return within(layout::kParameterBase, block.arguments.data.size(), block.arguments.from(0));
  const Region* region = step_.plan().memory->near(address);
  if (region == nullptr) return std::nullopt;
  return within(region->base, region->heap ? region->heap->usedBytes() : region->bytes,
                {region->data.data(), region->states.data()});
}

QString FrameView::localPointerText(u64 address, u64 unit) const {
  QString past;
  for (const Frame* frame = &step_.frame; frame != nullptr; frame = frame->caller.get()) {
    for (const ptx::ScopedVariable& variable : map_.codeOf(*frame->function).variables) {
      const u64 offset = address - addressInFrame(*frame, variable);
      const bool isArray = variable.type->kind == DebugType::Kind::Array;
      if (!variable.symbol.starts_with("__local_depot") || offset > variable.type->bytes) continue;
      const QString name = QString::fromStdString(variable.name);
      QString text = '&' + name;
      if (isArray)
        text = offsetText(name, static_cast<i64>(offset), innermostBytes(variable.type));
      else if (offset != 0)
        text = offsetText(text, static_cast<i64>(offset), 0);
      // The end of an array is also the start of whatever follows it.
      const bool isEnd = offset == variable.type->bytes;
      if (!isEnd && (past.isEmpty() || innermostBytes(variable.type) == unit)) return text;
      if (isEnd && isArray && innermostBytes(variable.type) == unit) past = text;
    }
  }
  return past.isEmpty() ? "a place on the stack" : past;
}

QString FrameView::pointerText(u64 address, u64 unit) const {
  if (address == 0) return "null";
  const Plan& plan = step_.plan();
  if (const SharedPlacement* shared = sharedNear(address))
    return offsetText(shared->variable->name, static_cast<i64>(address - addressOf(*shared)), unit);
  if (layout::slotOf(address) == layout::kSharedSlot) return "another block's shared memory";
  if (layout::slotOf(address) == layout::kLocalSlot) return localPointerText(address, unit);
  if (layout::slotOf(address) == layout::kParameterSlot) return "among the kernel's arguments";
  const std::vector<ptx::Function>& functions = plan.program->syntax().functions;
  if (address - layout::kFunctionBase < functions.size())
    return plainName(functions[address - layout::kFunctionBase].name);
  const Region* region = plan.memory->near(address);
  if (region == nullptr) return "0x" + QString::number(address, 16);
  return offsetText(region->name, static_cast<i64>(address - region->base),
                    region->elementBytes > 1 ? region->elementBytes : unit) +
         (region->freed ? " (freed)" : "");
}

}  // namespace kernelpad::sim

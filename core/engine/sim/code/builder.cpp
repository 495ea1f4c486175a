#include "core/engine/sim/code/builder.h"

#include <algorithm>

#include "core/engine/sim/arithmetic/catalogue.h"
#include "core/engine/sim/arithmetic/formats.h"
#include "core/engine/sim/code/async_operation.h"
#include "core/engine/sim/code/inspection.h"

namespace kernelpad::sim {
namespace {

using TermKind = ptx::Term::Kind;

u64 literalBits(const ptx::Term& term, Type type) {
  if (term.kind == TermKind::Integer) {
    require(!type.isFloat() || type.bits <= 16 || term.value == 0);
    return type == kPredicate ? static_cast<u64>(term.value != 0) : term.value;
  }
  require(term.kind == TermKind::Single || term.kind == TermKind::Double);
  const Type written = term.kind == TermKind::Single ? kF32 : kF64;
  if (!type.isFloat() || type == written) return term.value;
  return floatBits(floatValue(term.value, written), type);
}

std::optional<Row> laneConstant(std::string_view name) {
  Row row;
  for (int lane = 0; lane < kLanes; ++lane) {
    const Mask below = laneBit(lane) - 1;
    const std::pair<std::string_view, u64> values[] = {{"%laneid", lane},
                                                       {"%lanemask_eq", laneBit(lane)},
                                                       {"%lanemask_lt", below},
                                                       {"%lanemask_le", below | laneBit(lane)},
                                                       {"%lanemask_ge", ~below},
                                                       {"%lanemask_gt", ~(below | laneBit(lane))},
                                                       {"WARP_SZ", kLanes},
                                                       {"%nwarpid", 64},
                                                       {"%smid", 0},
                                                       {"%nsmid", 1}};
    const auto* found = std::ranges::find(values, name, &std::pair<std::string_view, u64>::first);
    if (found == std::end(values)) return std::nullopt;
    row[lane] = found->second;
  }
  return row;
}

}  // namespace

Builder::Builder(const ptx::Function& syntax, const Symbols& symbols, Function& function)
    : syntax_(&syntax), symbols_(&symbols), function_(&function) {
  constant(0);
  layOutStack();
}

void Builder::layOutStack() {
  const auto place = [this](const ptx::Variable& variable, u64& end) {
    const Slot slot{alignUp(end, std::max<u64>(variable.alignment, 1)), variable.bytes};
    end = slot.offset + slot.bytes;
    return slots_[&variable] = slot;
  };
  u64 end = 0;
  for (const ptx::Variable& result : syntax_->results)
    function_->results.push_back(place(result, end));
  for (const ptx::Variable& parameter : syntax_->parameters)
    function_->parameters.push_back(place(parameter, end));
  if (syntax_->kernel) end = 0;

  // Each call has a scope of its own, so the calls of a function share their space.
  const u64 start = end;
  std::vector<u64> scopeEnds;
  for (const ptx::Scope& scope : syntax_->scopes) {
    scopeEnds.push_back(scope.parent < 0 ? start : scopeEnds[scope.parent]);
    for (const auto& [name, variable] : scope.variables)
      if (variable.space == Space::Parameter) place(variable, scopeEnds.back());
    end = std::max(end, scopeEnds.back());
  }
  end = alignUp(end, 16);
  const u64 locals = end;
  for (const ptx::Scope& scope : syntax_->scopes)
    for (const auto& [name, variable] : scope.variables) {
      if (variable.space != Space::Local) continue;
      const Slot slot = place(variable, end);
      if (name.starts_with("__local_depot")) function_->depotOffset = slot.offset;
    }
  function_->locals = {locals, end - locals};
  function_->stackBytes = end;
}

void Builder::begin(const ptx::Statement& statement) {
  statement_ = &statement;
  site_ = symbols_->siteOf(statement.location);
  siteInHeader_ = !syntax_->kernel && !symbols_->lineOf(site_) ? std::exchange(site_, 0) : 0;
  guard_.reset();
  if (statement.guard) guard_ = named(statement.guard->name).base;
}

const ptx::Term& Builder::term(size_t index) const {
  require(index < termCount());
  return statement_->operands[index];
}

std::vector<ptx::Term> Builder::items(size_t index) const {
  const ptx::Term& whole = term(index);
  if (whole.kind != TermKind::Vector && whole.kind != TermKind::Pair) return {whole};
  require(!whole.items.empty());
  return whole.items;
}

const ptx::Variable* Builder::declaration(std::string_view name) const {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (int index = statement_->scope; index >= 0; index = syntax_->scopes[index].parent) {
    const auto& variables = syntax_->scopes[index].variables;
    if (const auto exact = variables.find(name); exact != variables.end() && !exact->second.range)
      return &exact->second;
    if (const auto range = variables.find(stem); range != variables.end() && range->second.range)
      return &range->second;
  }
  for (const auto* list : {&syntax_->parameters, &syntax_->results})
    for (const ptx::Variable& parameter : *list)
      if (parameter.name == name && parameter.space == Space::Parameter) return &parameter;
  return symbols_->variable(name);
}

Operand Builder::registerFor(const ptx::Variable& variable, const std::string& name) {
  const auto [entry, added] = registers_.try_emplace({&variable, name});
  if (added) entry->second = temporary(variable.type.width());
  return entry->second;
}

Operand Builder::sharedAddress(u32 index) {
  // No literal may share the constant, since each kernel sets it as its own layout has it.
  const auto [entry, added] = function_->sharedVariables.try_emplace(index);
  if (added) entry->second = constant(broadcast(symbols_->shared(index).address));
  return entry->second;
}

Builder::Address Builder::named(const std::string& name) {
  const ptx::Variable* variable = declaration(name);
  if (variable != nullptr && variable->space == Space::Register)
    return {registerFor(*variable, name)};
  if (variable != nullptr && variable->space == Space::Shared)
    return {sharedAddress(symbols_->sharedIndex(*variable))};
  if (const auto slot = slots_.find(variable); slot != slots_.end()) {
    const bool argument =
        syntax_->kernel &&
        std::ranges::any_of(syntax_->parameters, [&](const auto& p) { return &p == variable; });
    if (argument) return {constant(layout::kParameterBase + slot->second.offset)};
    return {kStackRegister, slot->second.offset};
  }
  if (const auto address = symbols_->address(name)) return {constant(*address)};
  return {special(name)};
}

std::optional<Operand> Builder::launchRegister(std::string_view name) {
  static constexpr std::string_view kNames[] = {
      "%clusterid.x",     "%clusterid.y",      "%clusterid.z",         "%nclusterid.x",
      "%nclusterid.y",    "%nclusterid.z",     "%cluster_ctaid.x",     "%cluster_ctaid.y",
      "%cluster_ctaid.z", "%cluster_nctaid.x", "%cluster_nctaid.y",    "%cluster_nctaid.z",
      "%cluster_ctarank", "%cluster_nctarank", "%is_explicit_cluster", "%envreg1",
      "%envreg2"};
  const auto* found = std::ranges::find(kNames, name);
  if (found == std::end(kNames)) return std::nullopt;
  const Operand value = temporary(32);
  Instruction read = asyncStep(AsyncOperation::ReadLaunchRegister);
  read.results = {value};
  read.access.offset = found - kNames;
  if (read.access.offset >= WorkspaceHigh) function_->syncsGrid = true;
  append(std::move(read));
  return value;
}

Operand Builder::special(std::string_view name) {
  const auto bank = [](int index) {
    return Operand{Operand::Bank::Special, 32, static_cast<u32>(index)};
  };
  for (const auto& [stem, first] : {std::pair{"%tid.", ThreadIndex},
                                    {"%ctaid.", BlockIndex},
                                    {"%ntid.", BlockSize},
                                    {"%nctaid.", GridSize}})
    for (int axis = 0; axis < 3; ++axis)
      if (name == std::string(stem) + "xyz"[axis]) return bank(first + axis);
  if (name == "%warpid") return bank(WarpIndex);
  if (name == "%dynamic_smem_size") return bank(DynamicSharedSize);
  if (name == "%total_smem_size") return bank(TotalSharedSize);
  if (name == "%reserved_smem_offset_1") return sharedAddress(Symbols::kReservedShared);
  if (const auto value = launchRegister(name)) return *value;
  if (const auto row = laneConstant(name)) return constant(*row);
  if (name == "%clock" || name == "%clock64" || name == "%globaltimer") {
    const Operand time = temporary();
    append({.action = Action::Clock, .results = {time}});
    return time;
  }
  throw Unsupported{std::string(name)};
}

Operand Builder::source(const ptx::Term& term, Type type) {
  if (term.kind != TermKind::Name) return constant(literalBits(term, type));
  require(!term.generic);
  auto [base, offset] = named(term.name);
  offset += term.value;
  if (offset != 0) base = computed("add", {}, {base, constant(offset)});
  return term.negated ? computed("not", {kPredicate}, {base}) : base;
}

std::vector<Operand> Builder::sources(size_t index, Type type) {
  std::vector<Operand> operands;
  for (const ptx::Term& item : items(index)) operands.push_back(source(item, type));
  return operands;
}

Operand Builder::result(const ptx::Term& term) {
  require(term.kind == TermKind::Name && term.value == 0 && !term.negated);
  if (term.name == "_") return temporary();
  const ptx::Variable* variable = declaration(term.name);
  require(variable != nullptr && variable->space == Space::Register);
  return registerFor(*variable, term.name);
}

std::vector<Operand> Builder::results(size_t index) {
  std::vector<Operand> operands;
  for (const ptx::Term& item : items(index)) operands.push_back(result(item));
  return operands;
}

Builder::Address Builder::address(size_t index) {
  const ptx::Term& written = term(index);
  require(written.kind == TermKind::Address);
  Address address = written.name.empty() ? Address{} : named(written.name);
  address.offset += written.value;
  return address;
}

Slot Builder::slot(const ptx::Term& term) const {
  const ptx::Variable* variable = declaration(term.name);
  const auto found = slots_.find(variable);
  require(found != slots_.end() &&
          found->second.offset + found->second.bytes <= function_->stackBytes);
  return found->second;
}

std::optional<Slot> Builder::localArray(std::string_view name) const {
  const auto& variables = syntax_->scopes.front().variables;
  const auto found = variables.find(name);
  if (found == variables.end() || found->second.space != Space::Local) return std::nullopt;
  return slots_.at(&found->second);
}

std::vector<Edge> Builder::edges(const ptx::Term& term) const {
  for (int index = statement_->scope; index >= 0; index = syntax_->scopes[index].parent) {
    const ptx::Scope& scope = syntax_->scopes[index];
    if (const auto label = scope.labels.find(term.name); label != scope.labels.end())
      return {Edge{static_cast<u32>(label->second)}};
    const auto table = scope.jumpTables.find(term.name);
    if (table == scope.jumpTables.end() || term.kind != TermKind::Name) continue;
    std::vector<Edge> all;
    // A term that is not a name finds only labels, so tables cannot nest.
    for (const std::string& label : table->second) all.push_back(edges({.name = label}).front());
    return all;
  }
  throw Unsupported{};
}

Operand Builder::constant(u64 value) {
  const auto [entry, added] = constants_.try_emplace(value);
  if (added) entry->second = constant(broadcast(value));
  return entry->second;
}

Operand Builder::constant(const Row& row) {
  function_->constants.push_back(row);
  return {Operand::Bank::Constant, 64, static_cast<u32>(function_->constants.size() - 1)};
}

Operand Builder::temporary(int bits) {
  return {Operand::Bank::Register, static_cast<u8>(bits), function_->registers++};
}

Operand Builder::carryFlag() {
  if (!carry_) carry_ = temporary(1);
  return *carry_;
}

void Builder::append(Instruction instruction) {
  const Action action = instruction.action;
  const Space space = instruction.access.space;
  if (symbols_->secondPass() &&
      (action == Action::Load || action == Action::Store || action == Action::Atomic) &&
      (space == Space::Generic || space == Space::Local) && instruction.sources[0].isRegister()) {
    Instruction check =
        inspection(action == Action::Load ? Inspection::TaggedRead : Inspection::TaggedWrite);
    check.access = instruction.access;
    check.sources = {instruction.sources[0], Operand{}};
    check.results = {instruction.sources[0] = temporary(instruction.sources[0].bits)};
    append(std::move(check));
  }
  instruction.guard = guard_;
  instruction.guardNegated = guard_ && statement_->guard->negated;
  instruction.site = site_;
  instruction.statement = static_cast<u32>(statement_ - syntax_->statements.data());
  instruction.siteInHeader = siteInHeader_;
  function_->code.push_back(std::move(instruction));
}

void Builder::compute(Operand result, Arithmetic arithmetic, Mode mode,
                      std::vector<Operand> sources) {
  require(arithmetic.operation != nullptr);
  sources.resize(4);
  append({.action = Action::Compute,
          .mode = mode,
          .arithmetic = arithmetic,
          .sources = std::move(sources),
          .results = {result}});
}

Operand Builder::computed(std::string_view name, Mode mode, std::vector<Operand> sources) {
  const Arithmetic bits = bitArithmetic(name);
  const Operand result = temporary(mode.type.width());
  compute(result, bits.operation != nullptr ? bits : integerArithmetic(name), mode,
          std::move(sources));
  return result;
}

void Builder::move(Operand result, Operand source) {
  compute(result, bitArithmetic("mov"), {}, {source});
}

Operand Builder::packed(const std::vector<Operand>& parts, int bits) {
  Operand whole = parts.back();
  for (size_t i = parts.size() - 1; i-- > 0;)
    whole = computed("<pack>", {.variant = static_cast<u32>(bits)}, {parts[i], whole});
  return whole;
}

}  // namespace kernelpad::sim

#include "core/engine/sim/code/variable_checks.h"

#include <algorithm>
#include <charconv>

#include "core/engine/sim/code/inspection.h"

namespace kernelpad::sim {
namespace {

/// Finds the registers that some path from a function's start reads before it writes them.
class EarlyReads {
 public:
  explicit EarlyReads(const Function& function) : lives_(function.registers) {
    std::vector<size_t> blockAt;
    size_t block = 0;
    for (const Instruction& instruction : function.code) {
      blockAt.push_back(block);
      note(instruction, block);
      if (instruction.endsBasicBlock()) ++block;
    }
    predecessors_.resize(block);
    visitedFor_.resize(block);
    for (size_t index = 0; index < function.code.size(); ++index)
      for (const Edge& edge : function.code[index].edges)
        predecessors_[blockAt[edge.target]].push_back(blockAt[index]);
  }

  /// Ask once for each.
  bool has(Operand operand) {
    const Life& life = lives_[operand.index];
    std::vector<size_t> pending = life.readers;
    while (!pending.empty()) {
      const size_t block = pending.back();
      pending.pop_back();
      if (block == 0) return true;
      if (std::exchange(visitedFor_[block], operand.index) == operand.index) continue;
      for (const size_t earlier : predecessors_[block])
        if (!std::ranges::binary_search(life.writers, earlier)) pending.push_back(earlier);
    }
    return false;
  }

 private:
  /// Basic blocks, in order: those that read it before they write it, and those that write it.
  struct Life {
    std::vector<size_t> readers;
    std::vector<size_t> writers;
  };

  void note(const Instruction& instruction, size_t block) {
    const auto read = [&](Operand operand) {
      if (!operand.isRegister()) return;
      Life& life = lives_[operand.index];
      if (life.writers.empty() || life.writers.back() != block) life.readers.push_back(block);
    };
    std::ranges::for_each(instruction.sources, read);
    if (instruction.guard) {
      read(*instruction.guard);
      return;
    }
    for (const Operand& result : instruction.results) lives_[result.index].writers.push_back(block);
  }

  std::vector<Life> lives_;
  std::vector<std::vector<size_t>> predecessors_;
  /// The last register whose search came by. Register 0 is the stack's, which nobody asks for.
  std::vector<u32> visitedFor_;
};

}  // namespace

VariableChecks::VariableChecks(Builder& builder) : builder_(&builder) {
  const std::vector<ptx::SourceVariable>& variables = builder.symbols().sourceVariables();
  Function& function = builder.function();
  for (const u32 number : builder.symbols().variablesOf(function.index)) {
    const ptx::SourceVariable& variable = variables[number - 1];
    for (const std::string& name : variable.registers) inRegisters_.emplace(name, number);
    const std::optional<Slot> depot = builder.localArray(variable.depot);
    if (!depot || variable.bytes > depot->bytes || variable.offset > depot->bytes - variable.bytes)
      continue;
    // Where two share a place, an address may be either's, so it gets the room of the larger.
    u32& holder = inDepot_[variable.offset];
    if (holder != kNoVariable && variables[holder - 1].bytes >= variable.bytes) continue;
    function.variables.erase(std::exchange(holder, number));
    function.variables[number] = {depot->offset + variable.offset, variable.bytes};
  }
  for (const auto& [offset, number] : inDepot_) findOverruns(number);
}

void VariableChecks::findOverruns(u32 number) {
  const Symbols& symbols = builder_->symbols();
  const ptx::SourceVariable& array = symbols.sourceVariables()[number - 1];
  if (array.elementBytes == 0 || number > tag::kLargest) return;
  const u64 count = array.bytes / array.elementBytes;
  std::optional<std::string> extent;
  for (const auto& [line, name, text] : symbols.annotations().subscripts) {
    if (name != array.name || line < array.line) continue;
    if (!extent) {
      if (line != array.line) return;
      extent = text;
      continue;
    }
    i64 index = text == extent ? static_cast<i64>(count) : 0;
    if (text.find_first_of("+-*/", 1) == std::string::npos)
      std::from_chars(text.data(), text.data() + text.size(), index);
    if (static_cast<u64>(index) >= count &&
        symbols.variableNamed(name, line, builder_->function().index) == number)
      overruns_.emplace(
          line, Overrun{number, {array.offset + index * array.elementBytes, array.elementBytes}});
  }
}

/// Both the source and the code must name the element, so that neither can mislead by itself.
void VariableChecks::tagOverrun(const ptx::Statement& statement) {
  const auto address =
      std::ranges::find(statement.operands, ptx::Term::Kind::Address, &ptx::Term::kind);
  std::vector<Instruction>& code = builder_->function().code;
  if (address == statement.operands.end() || address->name != "%SP" || code.size() < 2) return;
  Instruction& check = code[code.size() - 2];
  if (check.action != Action::Inspect || check.sources.size() != 2) return;
  const auto [first, end] =
      overruns_.equal_range(builder_->symbols().lineOf(builder_->site()).value_or(0));
  for (auto each = first; each != end; ++each) {
    const auto& [variable, element] = each->second;
    if (address->value - element.offset < element.bytes)
      check.sources[1] = builder_->constant(tag::of(variable));
  }
}

void VariableChecks::trust(Operand operand) {
  Instruction step = inspection(Inspection::Trust);
  step.sources = {operand};
  builder_->function().code.push_back(std::move(step));
}

void VariableChecks::before(const ptx::Statement& statement) {
  const Symbols& symbols = builder_->symbols();
  if (!symbols.isInSource(statement.location)) {
    // Libraries compare values that they go on to discard.
    if (builder_->guard()) trust(*builder_->guard());
    return;
  }
  // A line that is compiled away still has its jumps.
  if (statement.opcode.starts_with("bra") || suspectSites_.contains(builder_->site())) return;
  const std::vector<ptx::Annotations::Suspect>& suspects = symbols.annotations().suspects;
  for (size_t index = 0; index < suspects.size(); ++index) {
    if (std::cmp_not_equal(suspects[index].line, symbols.lineOf(builder_->site()).value_or(0)))
      continue;
    // What lies in memory is followed as it is used, which is more exact.
    const u32 number = symbols.variableNamed(suspects[index].variable, suspects[index].line,
                                             builder_->function().index);
    if (builder_->function().variables.contains(number)) continue;
    Instruction step = inspection(Inspection::Suspect);
    step.access.offset = index;
    builder_->append(std::move(step));
    suspectSites_.insert(builder_->site());
  }
}

void VariableChecks::after(const ptx::Statement& statement) {
  if (builder_->symbols().isInSource(statement.location)) {
    tagOverrun(statement);
  } else if (statement.opcode.starts_with("sub.s")) {
    // A scan takes a thread's own items out of the sum again, whether or not they were set.
    trust(builder_->function().code.back().results[0]);
  }
  // The compiler takes a variable's address in just this way, and indexes from there.
  const std::vector<ptx::Term>& terms = statement.operands;
  if (statement.opcode != "add.u64" || !terms[1].name.starts_with("%SP") ||
      terms[2].kind != ptx::Term::Kind::Integer)
    return;
  const auto variable = inDepot_.find(terms[2].value);
  if (variable == inDepot_.end() || variable->second > tag::kLargest) return;
  builder_->function().code.back().sources[1] =
      builder_->constant(variable->first + tag::of(variable->second));
}

void VariableChecks::markUnsetRegisters() {
  std::vector<Instruction>& code = builder_->function().code;
  EarlyReads reads(builder_->function());
  std::vector<Instruction> steps;
  for (const auto& [key, operand] : builder_->registers()) {
    const auto named = inRegisters_.find(key.second);
    // What the compiler folds a suspect into has no name, and would be told of twice.
    if ((named == inRegisters_.end() && !suspectSites_.empty()) || !reads.has(operand)) continue;
    Instruction& step = steps.emplace_back(inspection(Inspection::UnsetRegister));
    step.results = {operand};
    step.access.offset = named != inRegisters_.end() ? named->second : kUnnamedVariable;
  }
  for (Instruction& instruction : code)
    for (Edge& edge : instruction.edges) edge.target += static_cast<u32>(steps.size());
  code.insert(code.begin(), steps.begin(), steps.end());
}

}  // namespace kernelpad::sim

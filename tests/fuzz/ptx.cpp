#include "core/engine/debugger/evaluator.h"
#include "core/engine/sim/ptx/lexer.h"
#include "core/engine/sim/sim_module.h"
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/targets.h"

namespace kernelpad::fuzz {
namespace {

void checkOperand(sim::Operand operand, const sim::Function& function) {
  size_t count = sim::SpecialCount;
  if (operand.bank == sim::Operand::Bank::Constant) count = function.constants.size();
  if (operand.isRegister()) count = function.registers;
  ensure(operand.index < count, "an operand is in its bank");
}

/// The machine takes all of this on trust.
void checkDecoded(const sim::Function& function, size_t sites) {
  ensure(function.code.back().endsBasicBlock(), "no lane runs off a function's end");
  for (const sim::Instruction& instruction : function.code) {
    ensure(instruction.site < sites, "an instruction's site exists");
    if (instruction.guard) checkOperand(*instruction.guard, function);
    for (const sim::Operand source : instruction.sources) checkOperand(source, function);
    for (const sim::Operand result : instruction.results) {
      ensure(result.isRegister(), "only registers are written");
      checkOperand(result, function);
    }
    ensure(instruction.edges.empty() != (instruction.action == sim::Action::Branch),
           "a branch, and nothing else, has edges");
    for (const sim::Edge& edge : instruction.edges)
      ensure(edge.target < function.code.size(), "a branch stays in its function");
    if (instruction.action == sim::Action::Compute)
      ensure(instruction.sources.size() == 4 && instruction.arithmetic.operation != nullptr,
             "a computation has its operation and four sources");
    if (!instruction.call) continue;
    for (const auto* places : {&instruction.call->arguments, &instruction.call->results}) {
      for (const sim::Slot slot : *places)
        ensure(slot.offset + slot.bytes <= function.stackBytes, "a call's slots are on the stack");
    }
  }
}

void decodeAll(sim::Program& program) {
  for (const sim::ptx::Variable& variable : program.syntax().variables)
    program.symbols().place(variable, 0);
  const size_t sites = program.symbols().siteCount();
  for (const sim::ptx::Function& syntax : program.syntax().functions) {
    const sim::Kernel* kernel = program.kernel(syntax.name);
    if (kernel == nullptr) continue;
    ensure(kernel->refusal || !kernel->entry->refusal, "a kernel with a gap in it is refused");
    if (kernel->refusal) continue;
    checkDecoded(*kernel->entry, sites);
    for (const sim::Function* function : kernel->functions) {
      if (function != nullptr) checkDecoded(*function, sites);
    }
  }
}

void mapSource(const sim::Program& program) try {
  const sim::SourceMap map(program, "a.cu");
  for (const sim::ptx::DebugType& type : map.types()) {
    sim::typeName(type);
    for (const sim::ptx::DebugType::Member& member : sim::membersOf(type))
      ensure(member.type != nullptr && member.bits + member.shift <= 64, "a member can be read");
  }
  map.withCode({"a.cu", 1});
} catch (const sim::ptx::SyntaxError&) {
  return;  // damaged debug information is refused in this way
}

}  // namespace

void fuzzPtx(const QByteArray& input) {
  constexpr sim::u64 kCapacity = 1 << 20;
  sim::GlobalMemory memory(kCapacity);
  const bool loads = sim::SimModule::load(memory, input, "a.cu").has_value();
  ensure(memory.freeBytes() == kCapacity, "a module frees its variables");
  if (!loads) return;
  sim::Program program(viewOf(input), "a.cu");
  decodeAll(program);
  mapSource(program);
}

}  // namespace kernelpad::fuzz

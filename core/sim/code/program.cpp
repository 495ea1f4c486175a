#include "core/sim/code/program.h"

#include "core/sim/code/decoders.h"
#include "core/sim/ptx/parser.h"

namespace kernelpad::sim {
namespace {

Fault refusalFault(const Refusal& refusal, std::optional<int> line) {
  const QString opcode = QString::fromStdString(refusal.opcode);
  const QString feature = QString::fromStdString(refusal.feature);
  QString what = "the instruction " + opcode;
  if (!feature.isEmpty())
    what = opcode.startsWith("call") ? feature : feature + ", which " + opcode + " needs";
  return {Fault::Kind::Unsupported,
          "The simulator does not support " + what + ". Run this kernel on a GPU.", line};
}

}  // namespace

Program::Program(std::string_view text, const QString& sourceName)
    : syntax_(ptx::parse(text)),
      symbols_(syntax_, sourceName),
      functions_(syntax_.functions.size()) {}

const Function* Program::function(u64 index) const {
  if (index >= functions_.size() || syntax_.functions[index].kernel) return nullptr;
  const Function* function = functions_[index].get();
  return function != nullptr && !function->refusal ? function : nullptr;
}

const Function& Program::decoded(u32 index) {
  if (!functions_[index])
    functions_[index] =
        std::make_unique<Function>(decodeFunction(syntax_.functions[index], symbols_));
  return *functions_[index];
}

std::vector<u32> Program::addressedFunctions() const {
  std::vector<u32> found;
  const auto collect = [&](const std::vector<ptx::Term>& terms) {
    for (const ptx::Term& term : terms) {
      const auto index = symbols_.function(term.name);
      if (index && symbols_.isDefined(*index) && !syntax_.functions[*index].kernel)
        found.push_back(*index);
    }
  };
  for (const ptx::Variable& variable : syntax_.variables) collect(variable.initialiser);
  for (const ptx::Function& function : syntax_.functions)
    for (const ptx::Statement& statement : function.statements)
      if (!statement.opcode.starts_with("call")) collect(statement.operands);
  return found;
}

void Program::layOutShared(const std::set<u32>& variables, Kernel& kernel) const {
  const SharedVariable* dynamic = nullptr;
  u64 end = 0;
  u64 reserved = 0;
  for (const u32 index : variables) {
    const SharedVariable& variable = symbols_.shared(index);
    if (variable.kind == SharedVariable::Kind::Dynamic) {
      if (dynamic == nullptr) dynamic = &variable;
      continue;
    }
    kernel.shared.push_back({&variable, alignUp(end, variable.alignment)});
    end = kernel.shared.back().offset + variable.bytes;
    if (variable.kind == SharedVariable::Kind::Reserved) reserved = variable.bytes;
  }
  kernel.staticSharedBytes = end - reserved;
  kernel.dynamicSharedOffset = alignUp(end, 16);
  if (dynamic != nullptr) kernel.shared.push_back({dynamic, kernel.dynamicSharedOffset});
}

const Kernel* Program::kernel(const std::string& name) {
  const auto entry = symbols_.function(name);
  if (!entry || !syntax_.functions[*entry].kernel || !symbols_.isDefined(*entry)) return nullptr;
  if (const auto known = kernels_.find(*entry); known != kernels_.end()) return &known->second;

  const ptx::Function& syntax = syntax_.functions[*entry];
  Kernel kernel{&decoded(*entry), syntax.maxThreads};
  if (!syntax.launchDirective.empty())
    kernel.refusal = refusalFault({syntax.launchDirective, "clusters"}, {});
  std::set<u32> shared;
  std::set<u32> reached;
  std::vector<Function::Callee> pending{{*entry, 0}};
  bool indirect = false;
  while (!pending.empty()) {
    const auto [index, caller] = pending.back();
    pending.pop_back();
    if (!reached.insert(index).second) continue;
    const Function& function = decoded(index);
    const auto orCaller = [from = caller](u32 site) { return site != 0 ? site : from; };
    if (function.refusal && !kernel.refusal)
      kernel.refusal =
          refusalFault(*function.refusal, symbols_.lineOf(orCaller(function.refusal->site)));
    shared.insert(function.sharedVariables.begin(), function.sharedVariables.end());
    for (const Function::Callee& callee : function.callees)
      pending.push_back({callee.index, orCaller(callee.site)});
    if (function.callsIndirectly && !std::exchange(indirect, true))
      for (const u32 target : addressedFunctions()) pending.push_back({target, caller});
  }
  layOutShared(shared, kernel);
  return &kernels_.emplace(*entry, std::move(kernel)).first->second;
}

}  // namespace kernelpad::sim

#include "core/engine/sim/code/program.h"

#include <algorithm>

#include "core/engine/sim/code/decoders.h"
#include "core/engine/sim/memory/layout.h"
#include "core/engine/sim/ptx/parser.h"

namespace kernelpad::sim {
namespace {

Fault refusalFault(const Refusal& refusal) {
  const QString opcode = QString::fromStdString(refusal.opcode);
  const QString feature = QString::fromStdString(refusal.feature);
  QString what = "the instruction " + opcode;
  if (!feature.isEmpty())
    what = opcode.startsWith("call") ? feature : feature + ", which " + opcode + " needs";
  return {Fault::Kind::Unsupported,
          "The simulator does not support " + what + ". Run this kernel on a GPU."};
}

}  // namespace

Program::Program(std::string_view text, const QString& sourceName)
    : syntax_(ptx::parse(text)),
      symbols_(syntax_, sourceName),
      functions_(syntax_.functions.size()) {}

const Function& Program::decoded(u32 index) {
  if (!functions_[index])
    functions_[index] =
        std::make_unique<Function>(decodeFunction(syntax_.functions[index], index, symbols_));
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

std::map<u32, u64> Program::layOutShared(const std::set<u32>& variables, const ptx::Function& entry,
                                         Kernel& kernel) const {
  using Kind = SharedVariable::Kind;
  // As ptxas does it: the kernel's own, then the module's, then those of device functions.
  std::vector<u32> order(variables.begin(), variables.end());
  std::ranges::sort(order, {}, [&](u32 index) {
    const SharedVariable& variable = symbols_.shared(index);
    return std::tuple(variable.kind != Kind::Reserved, variable.kind == Kind::Dynamic,
                      variable.owner != &entry, variable.owner != nullptr, variable.order);
  });
  // The second pass has arrays that the real kernel lacks, so it cannot judge alignment.
  u64 leastAlignment = 1;
  if (symbols_.secondPass()) leastAlignment = kernel.asynchronous ? 128 : 16;
  std::map<u32, u64> addresses;
  const auto place = [&](const SharedVariable& variable, u64 offset) {
    SharedVariable& own = kernel.ownVariables.emplace_back(variable);
    if (kernel.asynchronous)
      own.address = (kernel.shared.size() % 3 + 1) << layout::kSharedOffsetBits;
    own.address += offset;
    kernel.shared.push_back({&own, offset});
    return own.address;
  };
  u64 end = 0;
  u64 reserved = 0;
  u64 dynamicAlignment = std::max<u64>(16, leastAlignment);
  std::vector<u32> dynamic;
  for (const u32 index : order) {
    const SharedVariable& variable = symbols_.shared(index);
    if (variable.kind == Kind::Dynamic) {
      dynamic.push_back(index);
      dynamicAlignment = std::max(dynamicAlignment, variable.alignment);
      continue;
    }
    const u64 offset = alignUp(end, std::max(variable.alignment, leastAlignment));
    addresses[index] = place(variable, offset);
    end = offset + variable.bytes;
    if (variable.kind == Kind::Reserved) reserved = variable.bytes;
  }
  kernel.staticSharedBytes = end - reserved;
  kernel.dynamicSharedOffset = alignUp(end, dynamicAlignment);
  if (dynamic.empty()) return addresses;
  const u64 address = place(symbols_.shared(dynamic.front()), kernel.dynamicSharedOffset);
  for (const u32 index : dynamic) addresses[index] = address;
  return addresses;
}

void Program::link(u32 entry, const std::set<u32>& reached, Kernel& kernel) {
  std::set<u32> shared;
  for (const u32 index : reached)
    for (const auto& [variable, constant] : decoded(index).sharedVariables) shared.insert(variable);
  const std::map<u32, u64> addresses = layOutShared(shared, syntax_.functions[entry], kernel);
  kernel.functions.resize(functions_.size());
  for (const u32 index : reached) {
    const Function* function = &decoded(index);
    if (!function->sharedVariables.empty()) {
      Function& own = kernel.ownFunctions.emplace_back(*function);
      for (const auto& [variable, constant] : own.sharedVariables)
        own.constants[constant.index] = broadcast(addresses.at(variable));
      function = &own;
    }
    if (index == entry) kernel.entry = function;
    if (!syntax_.functions[index].kernel) kernel.functions[index] = function;
  }
}

const Kernel* Program::kernel(const std::string& name) {
  const auto entry = symbols_.function(name);
  if (!entry || !syntax_.functions[*entry].kernel || !symbols_.isDefined(*entry)) return nullptr;
  if (const auto known = kernels_.find(*entry); known != kernels_.end()) return &known->second;

  const ptx::Function& syntax = syntax_.functions[*entry];
  Kernel kernel{.maxThreads = syntax.maxThreads,
                .clusters = syntax.clusters,
                .resources = symbols_.resourcesOf(syntax)};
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
          symbols_.placed(refusalFault(*function.refusal), orCaller(function.refusal->site));
    kernel.asynchronous = kernel.asynchronous || function.asynchronous;
    kernel.syncsGrid = kernel.syncsGrid || function.syncsGrid;
    for (const Function::Callee& callee : function.callees)
      pending.push_back({callee.index, orCaller(callee.site)});
    if (function.callsIndirectly && !std::exchange(indirect, true))
      for (const u32 target : addressedFunctions()) pending.push_back({target, caller});
  }
  link(*entry, reached, kernel);
  if (!kernel.refusal) kernel.pointers = ptx::pointerUseOf(syntax_, syntax);
  return &kernels_.emplace(*entry, std::move(kernel)).first->second;
}

}  // namespace kernelpad::sim

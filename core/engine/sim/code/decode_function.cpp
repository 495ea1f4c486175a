#include "core/engine/sim/code/decoders.h"
#include "core/engine/sim/code/flow.h"
#include "core/engine/sim/code/fusion.h"
#include "core/engine/sim/code/registers.h"
#include "core/engine/sim/code/speculated_loads.h"
#include "core/engine/sim/code/variable_checks.h"

namespace kernelpad::sim {
namespace {

/// What a refused instruction is a part of, by a fragment of its opcode.
std::string featureOf(const std::string& opcode) {
  static constexpr std::pair<std::string_view, std::string_view> kFeatures[] = {
      {".tcgen05.", "fifth-generation tensor cores"},
      {".im2col", "tensor copies in im2col mode"},
      {".clusterlaunchcontrol.", "cluster launch control"},
      {".multimem.", "memory shared among GPUs"},
      {".alloca.", "alloca"}};
  for (const auto& [fragment, feature] : kFeatures)
    if (('.' + opcode + '.').find(fragment) != std::string::npos) return std::string(feature);
  return {};
}

void markCounted(Instruction& last, std::string_view opcode) {
  last.counted = true;
  if (opcode.find(".f64") == std::string_view::npos || last.action != Action::Compute) return;
  last.doubleConversion =
      opcode.starts_with("cvt.") && opcode.find(".f32") != std::string_view::npos;
  last.doubleArithmetic =
      std::ranges::none_of(std::array{"cvt.", "mov.", "selp.", "ld."},
                           [&](const char* name) { return opcode.starts_with(name); });
}

void decodeStatement(const ptx::Statement& statement, Builder& builder, VariableChecks* checks) {
  builder.begin(statement);
  require(!statement.unreadable);
  if (checks != nullptr) checks->before(statement);
  Opcode opcode(statement.opcode);
  require(decodeAsync(opcode, builder) || decodeMemory(opcode, builder) ||
          decodeData(opcode, builder) || decodeControl(opcode, builder) ||
          decodeMatrix(opcode, builder) || decodeImage(opcode, builder) ||
          decodeArithmetic(opcode, builder));
  require(opcode.exhausted());
  markCounted(builder.function().code.back(), statement.opcode);
  if (checks != nullptr) checks->after(statement);
}

/// The statements that a branch can lead to. With -G most labels are only for the debugger.
std::set<size_t> branchTargets(const ptx::Function& syntax) {
  std::set<std::string_view> named;
  for (const ptx::Statement& statement : syntax.statements)
    if (statement.opcode.starts_with("br"))
      for (const ptx::Term& term : statement.operands) named.insert(term.name);
  for (const ptx::Scope& scope : syntax.scopes)
    for (const auto& [name, labels] : scope.jumpTables) named.insert(labels.begin(), labels.end());
  std::set<size_t> targets;
  for (const ptx::Scope& scope : syntax.scopes)
    for (const auto& [name, statement] : scope.labels)
      if (named.contains(name)) targets.insert(statement);
  return targets;
}

}  // namespace

Function decodeFunction(const ptx::Function& syntax, u32 place, const Symbols& symbols) {
  Function function{.index = place, .gpuFrameBytes = symbols.resourcesOf(syntax).frameBytes};
  Builder builder(syntax, symbols, function);
  const auto checks = symbols.secondPass() ? std::make_unique<VariableChecks>(builder) : nullptr;
  std::vector<Instruction>& code = function.code;
  const std::set<size_t> labelled = branchTargets(syntax);

  std::vector<u32> starts;
  for (size_t index = 0; index <= syntax.statements.size(); ++index) {
    // Lanes enter a label only by a branch, which is where they may have to wait for others.
    if (labelled.contains(index) && (code.empty() || !code.back().endsBasicBlock()))
      code.push_back(
          {.action = Action::Branch, .site = builder.site(), .edges = {{static_cast<u32>(index)}}});
    starts.push_back(static_cast<u32>(code.size()));
    if (index == syntax.statements.size()) break;
    const ptx::Statement& statement = syntax.statements[index];
    try {
      decodeStatement(statement, builder, checks.get());
    } catch (const Unsupported& unsupported) {
      const std::string feature = featureOf(statement.opcode);
      function.refusal = {statement.opcode, feature.empty() ? unsupported.feature : feature,
                          builder.site()};
      return function;
    }
    if (code.back().action == Action::Branch && code.back().guard)
      code.back().edges.push_back({static_cast<u32>(index + 1)});
  }
  code.push_back({.action = Action::Return});
  for (Instruction& instruction : code)
    for (Edge& edge : instruction.edges) edge.target = starts[edge.target];
  if (symbols.fusesProducts()) fuseProducts(builder);
  if (checks) checks->markUnsetRegisters();
  // Unoptimised code keeps its sums in memory.
  if (function.asynchronous && !checks) addChecksOfSums(function, syntax.kernel);
  if (!checks) markSpeculatedLoads(function);
  if (!rankEdges(code)) function.refusal = {"bra", "functions with so many branches", 0};
  compactRegisters(function);
  return function;
}

}  // namespace kernelpad::sim

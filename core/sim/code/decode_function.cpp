#include "core/sim/code/decoders.h"
#include "core/sim/code/flow.h"
#include "core/sim/code/registers.h"

namespace kernelpad::sim {
namespace {

/// What a refused instruction is a part of, by a fragment of its opcode.
std::string featureOf(const std::string& opcode) {
  static constexpr std::pair<std::string_view, std::string_view> kFeatures[] = {
      {".tex.", "textures"},
      {".tld4.", "textures"},
      {".txq.", "textures"},
      {".suld.", "surfaces"},
      {".sust.", "surfaces"},
      {".sured.", "surfaces"},
      {".suq.", "surfaces"},
      {".wgmma.", "warpgroup matrix products (wgmma)"},
      {".tcgen05.", "fifth-generation tensor cores"},
      {".bulk.", "bulk copies (TMA)"},
      {".tensormap.", "bulk copies (TMA)"},
      {"cluster", "clusters"},
      {".mapa.", "clusters"},
      {".mbarrier.", "asynchronous barriers (mbarrier)"},
      {".alloca.", "alloca"}};
  for (const auto& [fragment, feature] : kFeatures)
    if (('.' + opcode + '.').find(fragment) != std::string::npos) return std::string(feature);
  return {};
}

void decodeStatement(const ptx::Statement& statement, Builder& builder) {
  builder.begin(statement);
  require(!statement.unreadable);
  Opcode opcode(statement.opcode);
  require(decodeMemory(opcode, builder) || decodeData(opcode, builder) ||
          decodeControl(opcode, builder) || decodeMatrix(opcode, builder) ||
          decodeArithmetic(opcode, builder));
  require(opcode.exhausted());
  builder.function().code.back().counted = true;
}

}  // namespace

Function decodeFunction(const ptx::Function& syntax, const Symbols& symbols) {
  Function function;
  Builder builder(syntax, symbols, function);
  std::vector<Instruction>& code = function.code;
  std::set<size_t> labelled;
  for (const ptx::Scope& scope : syntax.scopes)
    for (const auto& [name, statement] : scope.labels) labelled.insert(statement);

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
      decodeStatement(statement, builder);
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
  if (!rankEdges(code)) function.refusal = {"bra", "functions with so many branches", 0};
  compactRegisters(function);
  return function;
}

}  // namespace kernelpad::sim

#include "core/engine/compile/trait_finder.h"

#include <numeric>

#include "core/engine/sim/ptx/loops.h"
#include "core/engine/sim/ptx/parser.h"
#include "core/engine/sim/ptx/pointer_flow.h"

namespace kernelpad {
namespace {

namespace ptx = sim::ptx;

/// How often a loop is taken to repeat, to weigh it against the loop around it.
constexpr double kAssumedTrips = 32;
/// The share of the operations that one precision needs to stand for them all.
constexpr double kDominantShare = 0.8;

/// Floating-point operations, by precision.
struct FlopCounts {
  static constexpr std::array kKinds{Arithmetic::Half, Arithmetic::Single, Arithmetic::Double};
  std::array<double, kKinds.size()> counts{};

  void add(const FlopCounts& other, double weight = 1) {
    for (size_t kind = 0; kind < counts.size(); ++kind) counts[kind] += weight * other.counts[kind];
  }
  double total() const { return std::accumulate(counts.begin(), counts.end(), 0.0); }
  Arithmetic dominant() const {
    const auto* most = std::ranges::max_element(counts);
    if (*most == 0) return Arithmetic::None;
    return *most >= kDominantShare * total() ? kKinds[most - counts.begin()] : Arithmetic::Unclear;
  }
};

FlopCounts flopsOf(std::string_view opcode) {
  static const std::set<std::string_view> kNames = {"add", "sub", "mul",  "fma",   "mad", "div",
                                                    "rcp", "min", "max",  "rsqrt", "ex2", "lg2",
                                                    "sin", "cos", "sqrt", "tanh"};
  const std::string_view name = opcode.substr(0, opcode.find('.'));
  FlopCounts flops;
  if (!kNames.contains(name)) return flops;
  const int packed = opcode.ends_with("x2") ? 2 : 1;
  if (packed == 2) opcode.remove_suffix(2);
  const int each = packed * (name == "fma" || name == "mad" ? 2 : 1);
  std::ranges::transform(std::array{"f16", "f32", "f64"}, flops.counts.begin(),
                         [&](const char* type) { return opcode.ends_with(type) ? each : 0; });
  return flops;
}

bool usesTensorCores(std::string_view opcode) {
  return std::ranges::any_of(std::array{"mma.", "wmma.mma", "wgmma.mma", "tcgen05.mma"},
                             [&](const char* start) { return opcode.starts_with(start); });
}

struct FunctionArithmetic {
  FlopCounts outsideLoops;
  Arithmetic inLoops = Arithmetic::None;
};

class ArithmeticFinder {
 public:
  explicit ArithmeticFinder(const ptx::Module& module) {
    for (const ptx::Function& function : module.functions) functions_[function.name] = &function;
  }

  const ptx::Function* function(std::string_view name) const {
    const auto found = functions_.find(name);
    return found == functions_.end() ? nullptr : found->second;
  }

  FunctionArithmetic of(const ptx::Function& function) {
    // What a recursive call finds here.
    const auto [entry, added] =
        known_.try_emplace(&function, FunctionArithmetic{.inLoops = Arithmetic::Unclear});
    if (added) entry->second = examine(function);
    return entry->second;
  }

 private:
  FunctionArithmetic of(const ptx::Statement& statement) {
    if (usesTensorCores(statement.opcode)) return {.inLoops = Arithmetic::Tensor};
    if (!statement.opcode.starts_with("call")) return {flopsOf(statement.opcode)};
    const auto callee =
        std::ranges::find(statement.operands, ptx::Term::Kind::Name, &ptx::Term::kind);
    const ptx::Function* called =
        callee == statement.operands.end() ? nullptr : function(callee->name);
    return called != nullptr ? of(*called) : FunctionArithmetic{.inLoops = Arithmetic::Unclear};
  }

  /// Any innermost loop may be the one that does the work, so all of them must agree.
  FunctionArithmetic examine(const ptx::Function& function) {
    const ptx::Loops loops = ptx::loopsOf(function);
    std::vector<FlopCounts> flops(loops.parents.size());
    Arithmetic inLoops = Arithmetic::None;
    for (size_t at = 0; at < function.statements.size(); ++at) {
      const FunctionArithmetic own = of(function.statements[at]);
      flops[loops.innermost[at]].add(own.outsideLoops);
      inLoops = combined(inLoops, own.inLoops);
    }
    std::vector<bool> works(flops.size());
    std::vector<bool> enclosesWork(flops.size());
    for (size_t loop = flops.size() - 1; loop > 0; --loop) {
      works[loop] = flops[loop].total() > 0;
      if (works[loop] || enclosesWork[loop]) enclosesWork[loops.parents[loop]] = true;
    }
    for (size_t loop = 1; loop < flops.size(); ++loop) {
      if (loops.parents[loop] != 0) flops[loop].add(flops[loops.parents[loop]], 1 / kAssumedTrips);
      if (works[loop] && !enclosesWork[loop]) inLoops = combined(inLoops, flops[loop].dominant());
    }
    return {flops[0], inLoops};
  }

  /// A definition follows its declarations, and so replaces them.
  std::map<std::string_view, const ptx::Function*> functions_;
  std::map<const ptx::Function*, FunctionArithmetic> known_;
};

PointerSources pointerSourcesOf(const ptx::Reached& reached) {
  PointerSources sources{.unknown = reached.anywhere};
  for (const size_t position : reached.parameters)
    sources.parameters.append(static_cast<qint64>(position));
  for (const std::string& symbol : reached.variables)
    sources.variables.append(QByteArray::fromStdString(symbol));
  return sources;
}

}  // namespace

void findTraits(Program& program, const QByteArray& ptx) {
  ptx::Module module;
  try {
    module = ptx::parse(ptx.toStdString());
  } catch (const ptx::SyntaxError&) {
    return;
  }
  ArithmeticFinder finder(module);
  const auto traitsOf = [&](const QByteArray& symbol) {
    const ptx::Function* kernel = finder.function(symbol.toStdString());
    if (kernel == nullptr) return KernelTraits();
    const FunctionArithmetic arithmetic = finder.of(*kernel);
    const ptx::PointerUse use = ptx::pointerUseOf(module, *kernel);
    return KernelTraits{arithmetic.inLoops, arithmetic.outsideLoops.dominant(),
                        arithmetic.outsideLoops.total(), pointerSourcesOf(use.read),
                        pointerSourcesOf(use.written)};
  };
  QHash<QByteArray, KernelTraits> known;
  for (ProgramVariant& variant : program.variants) {
    for (ProgramLaunch& launch : variant.launches) {
      if (!known.contains(launch.symbol)) known.insert(launch.symbol, traitsOf(launch.symbol));
      launch.traits = known[launch.symbol];
    }
  }
}

}  // namespace kernelpad

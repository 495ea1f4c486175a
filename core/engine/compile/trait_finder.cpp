#include "core/engine/compile/trait_finder.h"

#include <QRegularExpression>

#include <numeric>

#include "core/engine/sim/ptx/loops.h"
#include "core/engine/sim/ptx/parser.h"
#include "core/engine/sim/ptx/pointer_flow.h"
#include "core/hardware/arithmetic_units.h"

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

Arithmetic productArithmetic(const std::string& opcode, int capability) {
  static const QRegularExpression special(R"(^tcgen05|\.sp\b|\.block_scale)");
  static const QRegularExpression type(R"(^([fsub]|bf|tf)\d+$|^e\dm\d$)");
  const QString text = QString::fromStdString(opcode);
  // That of the sums comes first, and then that of the inputs, which wmma leaves out for FP16.
  const QStringList types = text.split('.').filter(type);
  if (text.contains(special) || types.size() < 2) return Arithmetic::Tensor;
  return tensorArithmeticOf(types.size() == 2 ? "f16" : types[1], types[0] == "f16", capability);
}

/// What else computes in code that has no floating-point operations to count.
struct OtherOperations {
  /// Comparisons, atomics and the like.
  Arithmetic floats = Arithmetic::None;
  double integers = 0;
  /// Those on 64 bits, or on several values at once. The ceiling of integers is not theirs.
  double unusualIntegers = 0;

  void add(const OtherOperations& other) {
    floats = combined(floats, other.floats);
    integers += other.integers;
    unusualIntegers += other.unusualIntegers;
  }
  Arithmetic dominant() const {
    if (floats != Arithmetic::None) return floats;
    return integers >= kDominantShare * (integers + unusualIntegers) ? Arithmetic::None
                                                                     : Arithmetic::Unclear;
  }
};

OtherOperations otherOperationsOf(std::string_view opcode) {
  using Names = std::set<std::string_view>;
  static const Names kOnFloats = {"abs", "neg", "setp", "set", "atom", "red", "tex", "copysign"};
  static const Names kOnIntegers = {"mul", "mad", "div", "rem", "xor",  "or",  "shr",
                                    "shf", "sub", "min", "max", "popc", "lop3"};
  // On 64 bits these work out addresses.
  static const Names kOnAddresses = {"add", "shl", "and"};
  const std::string_view name = opcode.substr(0, opcode.find('.'));
  if (kOnFloats.contains(name)) {
    if (opcode.find(".f64") != std::string_view::npos) return {Arithmetic::Double};
    if (opcode.find(".f32") != std::string_view::npos) return {Arithmetic::Single};
    if (opcode.find("f16") != std::string_view::npos) return {Arithmetic::Half};
  }
  // One of these does the work of eight plain instructions.
  if (name == "dp4a" || name == "dp2a") return {.unusualIntegers = 8};
  if (opcode.ends_with("64")) return {.unusualIntegers = kOnIntegers.contains(name) ? 1.0 : 0.0};
  return {.integers = kOnIntegers.contains(name) || kOnAddresses.contains(name) ? 1.0 : 0.0};
}

struct FunctionArithmetic {
  FlopCounts outsideLoops;
  Arithmetic inLoops = Arithmetic::None;
  OtherOperations others;

  Arithmetic dominantOutsideLoops() const {
    return inLoops == Arithmetic::None && outsideLoops.total() == 0 ? others.dominant()
                                                                    : outsideLoops.dominant();
  }
};

int capabilityOfPtx(const QByteArray& ptx) {
  const QByteArray directive = "\n.target sm_";
  const qsizetype at = ptx.indexOf(directive);
  return at < 0
             ? 0
             : static_cast<int>(std::strtol(ptx.constData() + at + directive.size(), nullptr, 10));
}

class ArithmeticFinder {
 public:
  ArithmeticFinder(const ptx::Module& module, int capability) : capability_(capability) {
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
    if (usesTensorCores(statement.opcode))
      return {.inLoops = productArithmetic(statement.opcode, capability_)};
    if (!statement.opcode.starts_with("call"))
      return {flopsOf(statement.opcode), Arithmetic::None, otherOperationsOf(statement.opcode)};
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
    OtherOperations others;
    for (size_t at = 0; at < function.statements.size(); ++at) {
      const FunctionArithmetic own = of(function.statements[at]);
      flops[loops.innermost[at]].add(own.outsideLoops);
      inLoops = combined(inLoops, own.inLoops);
      others.add(own.others);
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
    return {flops[0], inLoops, others};
  }

  int capability_;
  /// A definition follows its declarations, and so replaces them.
  std::map<std::string_view, const ptx::Function*> functions_;
  std::map<const ptx::Function*, FunctionArithmetic> known_;
};

/// A grid's barrier is an atomic on memory whose address the driver puts in special registers.
bool hasGridBarrier(const ptx::Function& kernel) {
  const auto findsBarrier = [](const ptx::Statement& statement) {
    return std::ranges::any_of(statement.operands, [](const ptx::Term& term) {
      return term.name.find("envreg") != std::string::npos;
    });
  };
  const auto isAtomic = [](const ptx::Statement& statement) {
    return statement.opcode.starts_with("atom.add.release.gpu");
  };
  return std::ranges::any_of(kernel.statements, findsBarrier) &&
         std::ranges::any_of(kernel.statements, isAtomic);
}

PointerSources pointerSourcesOf(const ptx::Reached& reached) {
  PointerSources sources{.fromTables = reached.anywhere, .images = reached.images};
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
  ArithmeticFinder finder(module, capabilityOfPtx(ptx));
  const auto traitsOf = [&](const QByteArray& symbol) {
    const ptx::Function* kernel = finder.function(symbol.toStdString());
    if (kernel == nullptr) return KernelTraits();
    const FunctionArithmetic arithmetic = finder.of(*kernel);
    const ptx::PointerUse use = ptx::pointerUseOf(module, *kernel);
    return KernelTraits{arithmetic.inLoops,
                        arithmetic.dominantOutsideLoops(),
                        arithmetic.outsideLoops.total(),
                        pointerSourcesOf(use.read),
                        pointerSourcesOf(use.written),
                        hasGridBarrier(*kernel)};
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

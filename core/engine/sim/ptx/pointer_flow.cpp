#include "core/engine/sim/ptx/pointer_flow.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <unordered_map>

namespace kernelpad::sim::ptx {
namespace {

/// All that a register may hold at any time.
struct Provenance {
  /// Parameters and variables that went into it. Null stands for memory that is not global.
  std::set<const Variable*> origins;
  /// It may be a pointer from somewhere unknown.
  bool untraced = false;
  /// It may be a plain number, which is fit for an index but is no pointer.
  bool number = false;
};

/// How one register's value comes from those of others.
struct Derivation {
  enum class Kind : u8 {
    /// It is one of them.
    Choice,
    /// It is a pointer if any of them is.
    Sum,
    /// It is an index, whatever they are.
    Scaling,
  };

  Kind kind = Kind::Choice;
  size_t target = 0;
  std::vector<size_t> sources;
};

struct Mnemonic {
  explicit Mnemonic(std::string_view opcode) : name(opcode.substr(0, opcode.find('.'))) {
    for (size_t dot = name.size(); dot < opcode.size();) {
      const std::string_view word = opcode.substr(dot + 1, opcode.find('.', dot + 1) - dot - 1);
      dot += word.size() + 1;
      if (const auto space = spaceNamed(word.substr(0, word.find(':')))) spaces.push_back(*space);
      if (const auto type = typeNamed(word)) wide = type->width() >= 64;
      wide = wide || word == "b128";
      words.push_back(word);
    }
  }

  bool is(std::initializer_list<std::string_view> names) const {
    return std::ranges::find(names, name) != names.end();
  }
  bool has(std::string_view word) const { return std::ranges::find(words, word) != words.end(); }
  Space space() const { return spaces.empty() ? Space::Generic : spaces.front(); }

  std::string_view name;
  std::vector<std::string_view> words;
  std::vector<Space> spaces;
  /// Its type can hold a pointer.
  bool wide = false;
};

bool mayBeGlobal(Space space) { return space == Space::Generic || space == Space::Global; }

/// Ignores the order of statements, and merges all calls of a function.
class PointerFlow {
 public:
  PointerFlow(const Module& module, const Function& kernel) : kernel_(kernel) {
    for (const Variable& variable : module.variables) variables_[variable.name] = &variable;
    for (const Function& function : module.functions)
      if (function.defined) functions_[function.name] = &function;
    for (const Variable& parameter : kernel.parameters)
      values_[nodeOf(parameter)].origins = {&parameter};
    waiting_ = {&kernel};
    seen_ = {&kernel};
  }

  PointerUse run() {
    while (!waiting_.empty()) {
      function_ = waiting_.back();
      waiting_.pop_back();
      registers_.clear();
      for (const Statement& statement : function_->statements) read(statement);
    }
    propagate();
    PointerUse use{reachedBy(reads_), reachedBy(writes_)};
    use.read.images = readsImages_;
    use.written.images = writesImages_;
    return use;
  }

 private:
  using Kind = Derivation::Kind;

  /// The first nodes are constants.
  enum : size_t { Null, Number, Untraced, NotGlobal };

  size_t newNode() {
    values_.emplace_back();
    return values_.size() - 1;
  }

  size_t nodeOf(const Variable& variable) {
    if (variable.space == Space::Shared || variable.space == Space::Local ||
        variable.space == Space::Constant)
      return NotGlobal;
    const auto [entry, added] = declared_.try_emplace(&variable, values_.size());
    if (added) newNode();
    if (added && variable.space == Space::Global) values_.back().origins = {&variable};
    return entry->second;
  }

  const Variable* declarationOf(const std::string& name) const {
    for (int at = scope_; at >= 0; at = function_->scopes[at].parent) {
      const auto& variables = function_->scopes[at].variables;
      if (const auto found = variables.find(name); found != variables.end()) return &found->second;
    }
    for (const auto* list : {&function_->parameters, &function_->results})
      if (const auto found = std::ranges::find(*list, name, &Variable::name); found != list->end())
        return &*found;
    const auto found = variables_.find(name);
    return found == variables_.end() ? nullptr : found->second;
  }

  size_t nodeOf(const Term& term) {
    // Two halves that are joined may be a pointer that went through a shuffle.
    if (!term.items.empty()) return Untraced;
    if (term.name.empty()) return term.value == 0 ? Null : Number;
    if (const Variable* variable = declarationOf(term.name)) return nodeOf(*variable);
    const auto [entry, added] = registers_.try_emplace(term.name, values_.size());
    if (added) newNode();
    return entry->second;
  }

  std::vector<size_t> nodesOf(std::span<const Term> terms) {
    std::vector<size_t> nodes;
    nodes.reserve(terms.size());
    for (const Term& term : terms) nodes.push_back(nodeOf(term));
    return nodes;
  }

  void derive(size_t target, Kind kind, std::vector<size_t> sources) {
    if (target > NotGlobal) derivations_.push_back({kind, target, std::move(sources)});
  }

  void assign(const Term& target, Kind kind, const std::vector<size_t>& sources) {
    if (target.items.empty()) derive(nodeOf(target), kind, sources);
    for (const Term& item : target.items) derive(nodeOf(item), kind, sources);
  }

  void read(const Statement& statement) {
    scope_ = statement.scope;
    const Mnemonic op(statement.opcode);
    const std::span<const Term> operands = statement.operands;
    const auto isAddress = [](const Term& term) { return term.kind == Term::Kind::Address; };
    if (op.is({"txq", "suq"}) && !operands.empty()) {
      assign(operands[0], Kind::Choice, {Number});
    } else if (statement.unreadable || op.is({"tex", "tld4", "suld", "sust", "sured"}) ||
               (op.has("tensor") && !op.has("prefetch"))) {
      readUnknown(op, operands);
    } else if (op.name == "call") {
      readCall(operands);
    } else if (op.is({"ld", "st"}) && op.space() == Space::Parameter && operands.size() == 2) {
      readParameterAccess(op, operands[0], operands[1]);
    } else if (std::ranges::any_of(operands, isAddress)) {
      readAccess(op, operands);
    } else if (operands.size() > 1) {
      readArithmetic(op, operands[0], operands.subspan(1));
    }
  }

  /// The PTX does not show which buffer a texture, a surface or a tensor map stands for.
  void readUnknown(const Mnemonic& op, std::span<const Term> operands) {
    if (op.is({"tex", "tld4", "suld", "sust", "sured"})) {
      readsImages_ = readsImages_ || op.name != "sust";
      writesImages_ = writesImages_ || op.is({"sust", "sured"});
    } else {
      reads_.push_back(Untraced);
      if (mayBeGlobal(op.space())) writes_.push_back(Untraced);
    }
    if (!operands.empty() && operands[0].kind != Term::Kind::Address)
      assign(operands[0], Kind::Choice, {Untraced});
  }

  void readParameterAccess(const Mnemonic& op, const Term& target, const Term& source) {
    if (!op.wide) {
      if (op.name == "ld") assign(target, Kind::Choice, {Number});
      return;
    }
    assign(target, Kind::Choice,
           source.items.empty() ? std::vector{nodeOf(source)} : nodesOf(source.items));
  }

  void readAccess(const Mnemonic& op, std::span<const Term> operands) {
    if (operands[0].kind != Term::Kind::Address)
      assign(operands[0], Kind::Choice, {op.wide ? Untraced : Number});
    if (op.is({"prefetch", "prefetchu", "applypriority", "createpolicy", "fence", "mbarrier",
               "ldmatrix", "stmatrix", "tcgen05"}) ||
        op.has("prefetch") || op.has("arrive"))
      return;
    // A copy names its destination and then its source, both as spaces and as operands.
    size_t position = 0;
    for (const Term& operand : operands) {
      if (operand.kind != Term::Kind::Address) continue;
      const size_t at = position++;
      if (!op.spaces.empty() && (at >= op.spaces.size() || !mayBeGlobal(op.spaces[at]))) continue;
      const bool loads = op.is({"ld", "ldu"}) || op.has("load") || (op.name == "cp" && at > 0);
      const bool stores =
          op.name == "st" || op.has("store") || (op.name == "cp" && at == 0 && !op.has("reduce"));
      if (!stores) reads_.push_back(nodeOf(operand));
      if (!loads) writes_.push_back(nodeOf(operand));
    }
  }

  void readArithmetic(const Mnemonic& op, const Term& target, std::span<const Term> sources) {
    if (op.is({"alloca", "mapa"}) ||
        (op.name == "cvta" && op.space() != Space::Global && op.space() != Space::Parameter)) {
      assign(target, Kind::Choice, {NotGlobal});
    } else if (op.is({"mov", "cvta", "selp", "slct", "min", "max"}) && target.items.empty()) {
      assign(target, Kind::Choice, nodesOf(sources.first(std::min<size_t>(sources.size(), 2))));
    } else if (op.is({"add", "addc", "sub", "subc", "and", "or", "xor"})) {
      assign(target, Kind::Sum, nodesOf(sources));
    } else if (op.name == "mad" && sources.size() == 3) {
      const size_t product = newNode();
      derive(product, Kind::Scaling, nodesOf(sources.first(2)));
      assign(target, Kind::Sum, {product, nodeOf(sources[2])});
    } else if (op.wide && (op.name == "bfi" || (op.name == "shl" && sources.back().value == 32))) {
      // These also join the halves of a pointer.
      assign(target, Kind::Choice, {Untraced});
    } else if (op.name != "setp") {
      assign(target, Kind::Scaling, nodesOf(sources));
    }
  }

  void readCall(std::span<const Term> operands) {
    const auto callee = std::ranges::find(operands, Term::Kind::Name, &Term::kind);
    if (callee == operands.end()) return;
    const std::vector<Term> none;
    const auto& results = callee == operands.begin() ? none : operands[0].items;
    const auto& arguments = callee + 1 == operands.end() ? none : callee[1].items;
    const auto found = functions_.find(callee->name);
    if (found == functions_.end() || found->second->results.size() != results.size() ||
        found->second->parameters.size() != arguments.size()) {
      for (const Term& result : results) assign(result, Kind::Choice, {Untraced});
      if (Mnemonic(callee->name).is({"vprintf", "__assertfail", "malloc", "free"})) return;
      reads_.push_back(Untraced);
      writes_.push_back(Untraced);
      return;
    }
    const Function& function = *found->second;
    if (seen_.insert(&function).second) waiting_.push_back(&function);
    for (size_t i = 0; i < arguments.size(); ++i)
      derive(nodeOf(function.parameters[i]), Kind::Choice, {nodeOf(arguments[i])});
    for (size_t i = 0; i < results.size(); ++i)
      assign(results[i], Kind::Choice, {nodeOf(function.results[i])});
  }

  /// Returns whether the target gained anything.
  bool apply(const Derivation& derivation) {
    Provenance& target = values_[derivation.target];
    const auto before = std::tuple(target.origins.size(), target.untraced, target.number);
    size_t numbers = 0;
    for (const size_t node : derivation.sources) {
      const Provenance& source = values_[node];
      if (&source != &target) target.origins.insert(source.origins.begin(), source.origins.end());
      target.untraced = target.untraced || (source.untraced && derivation.kind != Kind::Scaling);
      numbers += source.number ? 1 : 0;
    }
    target.number = target.number || derivation.kind == Kind::Scaling ||
                    numbers >= (derivation.kind == Kind::Sum ? derivation.sources.size() : 1);
    return before != std::tuple(target.origins.size(), target.untraced, target.number);
  }

  void propagate() {
    std::vector<std::vector<size_t>> users(values_.size());
    for (size_t i = 0; i < derivations_.size(); ++i)
      for (const size_t source : derivations_[i].sources) users[source].push_back(i);
    std::vector<size_t> queue(derivations_.size());
    std::iota(queue.begin(), queue.end(), 0);
    std::vector<bool> queued(queue.size(), true);
    for (size_t next = 0; next < queue.size(); ++next) {
      const Derivation& derivation = derivations_[queue[next]];
      queued[queue[next]] = false;
      if (!apply(derivation)) continue;
      for (const size_t user : users[derivation.target]) {
        if (!queued[user]) queue.push_back(user);
        queued[user] = true;
      }
    }
  }

  Reached reachedBy(const std::vector<size_t>& addresses) const {
    Reached reached;
    std::set<const Variable*> origins;
    for (const size_t node : addresses) {
      const Provenance& value = values_[node];
      if (value.untraced || value.number || value.origins.empty()) reached.anywhere = true;
      origins.insert(value.origins.begin(), value.origins.end());
    }
    for (const Variable* origin : origins)
      if (origin && origin->space == Space::Global) reached.variables.insert(origin->name);
    for (size_t i = 0; i < kernel_.parameters.size(); ++i)
      if (origins.contains(&kernel_.parameters[i])) reached.parameters.insert(i);
    return reached;
  }

  const Function& kernel_;
  bool readsImages_ = false;
  bool writesImages_ = false;
  std::unordered_map<std::string_view, const Variable*> variables_;
  std::unordered_map<std::string_view, const Function*> functions_;
  std::vector<const Function*> waiting_;
  std::set<const Function*> seen_;

  const Function* function_ = nullptr;
  int scope_ = 0;
  /// Those of the function being read that are declared as a range, such as %r<9>.
  std::unordered_map<std::string_view, size_t> registers_;
  std::unordered_map<const Variable*, size_t> declared_;

  /// By node.
  std::vector<Provenance> values_{{}, {.number = true}, {.untraced = true}, {.origins = {nullptr}}};
  std::vector<Derivation> derivations_;
  std::vector<size_t> reads_;
  std::vector<size_t> writes_;
};

}  // namespace

PointerUse pointerUseOf(const Module& module, const Function& kernel) {
  return PointerFlow(module, kernel).run();
}

}  // namespace kernelpad::sim::ptx

#include "core/engine/sim/code/speculated_loads.h"

#include <algorithm>

#include "core/engine/sim/arithmetic/catalogue.h"
#include "core/engine/sim/code/registers.h"

namespace kernelpad::sim {
namespace {

/// The compiler speculates only a few cheap instructions, so the select is never far.
constexpr size_t kWindow = 64;
constexpr size_t kMostConditions = 4;
/// For all searches beyond a basic block in one function, which keeps decoding linear.
constexpr size_t kMostSearchSteps = 200'000;

bool mayBeSpeculated(const Instruction& instruction) {
  const Access& access = instruction.access;
  return instruction.action == Action::Load && access.strength == Strength::Plain &&
         (access.space == Space::Shared || access.space == Space::Global) && !access.matrixRows &&
         !access.inImage && instruction.sources.size() == 1 &&
         instruction.sources[0].bank == Operand::Bank::Constant;
}

bool reads(const Instruction& instruction, u32 index) {
  bool found = false;
  forEachRead(instruction, [&](Operand each) { found = found || each.index == index; });
  return found;
}

bool writes(const Instruction& instruction, u32 index) {
  return std::ranges::count(instruction.results, index, &Operand::index) > 0;
}

bool isPure(const Instruction& instruction) {
  return instruction.action == Action::Compute && !instruction.guard;
}

/// Of an "and" or an "or" of predicates: the value of one operand that settles the result.
std::optional<bool> settlingValue(const Instruction& instruction) {
  const Spread spread = instruction.arithmetic.spread;
  if (!isPure(instruction) || instruction.results[0].bits != 1 ||
      (spread != Spread::And && spread != Spread::Or))
    return std::nullopt;
  return spread == Spread::Or;
}

/// Follows a loaded value through a basic block, in a lane where some predicates are known.
class Spreading {
 public:
  Spreading(const std::vector<u32>& readCounts, u32 value) : readCounts_(&readCounts) {
    hold(value);
  }

  void assume(Operand predicate, bool value) { known_[predicate.index] = value; }

  std::optional<bool> valueOf(Operand predicate) const {
    const auto found = predicate.isRegister() ? known_.find(predicate.index) : known_.end();
    return found != known_.end() ? std::optional(found->second) : std::nullopt;
  }

  bool holdsIt(Operand operand) const {
    return operand.isRegister() && holders_.contains(operand.index);
  }

  /// The registers that depend on it and may be read again, each with how many reads are left.
  const std::map<u32, u32>& holders() const { return holders_; }

  /// False if the instruction acts on the value.
  bool pass(const Instruction& instruction) {
    bool depends = false;
    forEachRead(instruction, [&](Operand each) { depends = depends || holdsIt(each); });
    if (depends && !isPure(instruction)) return false;
    const std::optional<bool> outcome = isPure(instruction) ? outcomeOf(instruction) : std::nullopt;
    if (isPure(instruction) && instruction.arithmetic.spread == Spread::Select) {
      if (const std::optional<bool> first = valueOf(instruction.sources[2]))
        depends = holdsIt(instruction.sources[*first ? 0 : 1]);
    }
    forEachRead(instruction, [&](Operand each) {
      const auto found = holders_.find(each.index);
      if (found != holders_.end() && --found->second == 0) holders_.erase(found);
    });
    for (const Operand& result : instruction.results) {
      known_.erase(result.index);
      if (!instruction.guard) holders_.erase(result.index);
      if (outcome) assume(result, *outcome);
      if (depends && !outcome) hold(result.index);
    }
    return true;
  }

 private:
  void hold(u32 index) {
    if ((*readCounts_)[index] > 0) holders_[index] = (*readCounts_)[index];
  }

  std::optional<bool> outcomeOf(const Instruction& instruction) const {
    static const Operation kNot = bitArithmetic("not").operation;
    const std::optional<bool> first = valueOf(instruction.sources[0]);
    if (first && instruction.arithmetic.operation == kNot) return !*first;
    const std::optional<bool> settling = settlingValue(instruction);
    if (settling && (first == settling || valueOf(instruction.sources[1]) == settling))
      return settling;
    return std::nullopt;
  }

  const std::vector<u32>* readCounts_;
  std::map<u32, u32> holders_;
  std::map<u32, bool> known_;
};

class Speculation {
 public:
  explicit Speculation(Function& function)
      : code_(&function.code), readCounts_(function.registers), writeCounts_(function.registers) {
    for (const Instruction& instruction : function.code) {
      forEachRead(instruction, [this](Operand each) { ++readCounts_[each.index]; });
      for (const Operand& result : instruction.results) ++writeCounts_[result.index];
    }
  }

  void run() {
    for (load_ = 0; load_ < code_->size(); ++load_) {
      if (!mayBeSpeculated(at(load_))) continue;
      for (size_t part = 0; part < at(load_).results.size(); ++part) addGates(part);
    }
  }

 private:
  /// A predicate that an instruction weighs against the loaded value.
  struct Condition {
    Operand predicate;
    bool keptIf = true;
    size_t user = 0;
  };

  Instruction& at(size_t index) const { return (*code_)[index]; }

  void addGates(size_t part) {
    const u32 value = at(load_).results[part].index;
    for (const Condition& condition : conditionsOn(value)) {
      if (!moveAboveLoad(condition.predicate, condition.user) || !isDiscarded(value, condition))
        continue;
      at(load_).sources.push_back(condition.predicate);
      at(load_).gates.push_back({static_cast<u8>(part), condition.keptIf});
    }
  }

  std::vector<Condition> conditionsOn(u32 value) const {
    std::vector<Condition> found;
    Spreading spreading(readCounts_, value);
    for (size_t index = load_ + 1; index <= load_ + kWindow; ++index) {
      const Instruction& instruction = at(index);
      const auto consider = [&](size_t predicate, size_t held, bool keptIf) {
        const Operand operand = instruction.sources[predicate];
        if (operand.isRegister() && !spreading.holdsIt(operand) &&
            spreading.holdsIt(instruction.sources[held]) && found.size() < kMostConditions)
          found.push_back({operand, keptIf, index});
      };
      if (isPure(instruction) && instruction.arithmetic.spread == Spread::Select) {
        consider(2, 0, true);
        consider(2, 1, false);
      } else if (const auto settling = settlingValue(instruction)) {
        consider(0, 1, !*settling);
        consider(1, 0, !*settling);
      }
      if (instruction.endsBasicBlock() || !spreading.pass(instruction) ||
          spreading.holders().empty())
        break;
    }
    return found;
  }

  /// Makes an operand of the instruction at `user` ready before the load, if it can be.
  bool moveAboveLoad(Operand operand, size_t user) {
    if (!operand.isRegister()) return true;
    size_t writer = load_;
    while (writer < user && !writes(at(writer), operand.index)) ++writer;
    if (writer >= user) return true;
    if (!isPure(at(writer)) || writeCounts_[operand.index] != 1) return false;
    for (size_t index = load_; index <= writer; ++index)
      if (reads(at(index), operand.index)) return false;
    // What moves comes from before the writer, which so stays where it is.
    for (const Operand source : std::vector(at(writer).sources))
      if (!moveAboveLoad(source, writer)) return false;
    std::rotate(&at(load_), &at(writer), &at(writer) + 1);
    ++load_;
    return true;
  }

  /// Whether nothing comes of the value in a lane where the condition fails.
  bool isDiscarded(u32 value, const Condition& condition) {
    Spreading spreading(readCounts_, value);
    spreading.assume(condition.predicate, !condition.keptIf);
    for (size_t index = load_ + 1; index <= load_ + kWindow; ++index) {
      const Instruction& instruction = at(index);
      if (!spreading.pass(instruction)) return false;
      if (spreading.holders().empty()) return true;
      if (!instruction.endsBasicBlock()) continue;
      std::vector<size_t> next;
      next.reserve(instruction.edges.size());
      for (const Edge& edge : instruction.edges) next.push_back(edge.target);
      const auto guard = instruction.guard ? spreading.valueOf(*instruction.guard) : std::nullopt;
      if (guard == instruction.guardNegated) next = {next.back()};
      if (guard == !instruction.guardNegated) next.pop_back();
      return std::ranges::none_of(
          spreading.holders(), [&](const auto& holder) { return mayBeRead(holder.first, next); });
    }
    return false;
  }

  /// From any of these instructions on, before it is written again.
  bool mayBeRead(u32 index, std::vector<size_t> pending) {
    std::set<size_t> seen;
    while (!pending.empty()) {
      const size_t place = pending.back();
      pending.pop_back();
      if (!seen.insert(place).second) continue;
      const Instruction& instruction = at(place);
      if (++searchSteps_ > kMostSearchSteps || reads(instruction, index)) return true;
      if (!instruction.guard && writes(instruction, index)) continue;
      if (!instruction.endsBasicBlock()) pending.push_back(place + 1);
      for (const Edge& edge : instruction.edges) pending.push_back(edge.target);
    }
    return false;
  }

  std::vector<Instruction>* code_;
  std::vector<u32> readCounts_;
  std::vector<u32> writeCounts_;
  size_t load_ = 0;
  size_t searchSteps_ = 0;
};

}  // namespace

void markSpeculatedLoads(Function& function) { Speculation(function).run(); }

}  // namespace kernelpad::sim

#include "core/engine/sim/code/uses.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/engine/sim/code/async_operation.h"

namespace kernelpad::sim {
namespace {

/// A register's index, or with kSharedScalar a shared variable at a fixed address.
using Holder = u64;
constexpr Holder kSharedScalar = Holder{1} << 63;

std::optional<Holder> sharedScalarOf(const Instruction& instruction) {
  const Operand base = instruction.sources[0];
  if (instruction.access.space != Space::Shared || base.bank != Operand::Bank::Constant)
    return std::nullopt;
  return kSharedScalar | (Holder{base.index} << 32) | static_cast<u32>(instruction.access.offset);
}

/// Follows values backwards from the branches that they decide, wherever in the function they are.
class UseSearch {
 public:
  explicit UseSearch(const std::vector<Instruction>& code) : code_(&code) {
    for (const Instruction& instruction : code) {
      for (const Edge& edge : instruction.edges)
        if (edge.backward) loops_.emplace(code[edge.target].rank, edge.rank);
    }
    for (const Instruction& instruction : code) note(instruction);
    spread();
  }

  Use of(const Instruction& instruction) const {
    Use use = Use::Data;
    for (const Operand& result : instruction.results)
      if (const auto found = uses_.find(result.index); found != uses_.end())
        use = std::max(use, found->second);
    return use;
  }

 private:
  bool decidesALoop(const Instruction& branch) const {
    return std::ranges::any_of(branch.edges, [&](const Edge& edge) {
      return edge.backward || std::ranges::any_of(loops_, [&](const auto& loop) {
               return loop.first <= branch.rank && branch.rank <= loop.second &&
                      (*code_)[edge.target].rank > loop.second;
             });
    });
  }

  void feed(Holder holder, const std::vector<Operand>& sources, size_t first) {
    for (size_t index = first; index < sources.size(); ++index)
      if (sources[index].isRegister()) feeders_[holder].push_back(sources[index].index);
  }

  void note(const Instruction& instruction) {
    if (instruction.guard && instruction.guard->isRegister())
      pending_.emplace_back(instruction.guard->index,
                            decidesALoop(instruction) ? Use::Wait : Use::Test);
    if (instruction.action == Action::Store) {
      if (const auto scalar = sharedScalarOf(instruction)) feed(*scalar, instruction.sources, 1);
      const Space space = instruction.access.space;
      if (space != Space::Parameter && space != Space::Local) return;
      // The value leaves for where it cannot be followed, and gets the benefit of the doubt.
      for (size_t index = 1; index < instruction.sources.size(); ++index)
        if (instruction.sources[index].isRegister())
          pending_.emplace_back(instruction.sources[index].index, Use::Wait);
    } else if (instruction.action == Action::Load) {
      if (const auto scalar = sharedScalarOf(instruction))
        for (const Operand& result : instruction.results) feeders_[result.index].push_back(*scalar);
    } else if (instruction.action != Action::Atomic) {
      for (const Operand& result : instruction.results) feed(result.index, instruction.sources, 0);
    }
  }

  void spread() {
    while (!pending_.empty()) {
      const auto [holder, use] = pending_.back();
      pending_.pop_back();
      if (uses_[holder] >= use) continue;
      uses_[holder] = use;
      for (const Holder feeder : feeders_[holder]) pending_.emplace_back(feeder, use);
    }
  }

  const std::vector<Instruction>* code_;
  /// The first and the last rank of each.
  std::set<std::pair<u32, u32>> loops_;
  std::map<Holder, std::vector<Holder>> feeders_;
  std::map<Holder, Use> uses_;
  std::vector<std::pair<Holder, Use>> pending_;
};

bool mayPoll(const Instruction& instruction) {
  if (instruction.action == Action::AsyncMeeting)
    return asyncOperationOf(instruction) == AsyncOperation::AwaitPhase;
  return instruction.access.strength != Strength::Plain && !instruction.results.empty();
}

void markUnusedParts(std::vector<Instruction>& code) {
  std::vector<bool> read;
  for (const Instruction& instruction : code) {
    for (const Operand& source : instruction.sources) {
      if (!source.isRegister()) continue;
      if (source.index >= read.size()) read.resize(source.index + 1);
      read[source.index] = true;
    }
  }
  for (Instruction& load : code) {
    if (load.action != Action::Load || load.results.size() < 2) continue;
    for (size_t part = 0; part < load.results.size(); ++part) {
      const u32 index = load.results[part].index;
      if (index >= read.size() || !read[index]) load.access.unusedParts |= 1U << part;
    }
  }
}

}  // namespace

void markUses(std::vector<Instruction>& code) {
  markUnusedParts(code);
  if (std::ranges::none_of(code, mayPoll)) return;
  const UseSearch search(code);
  std::set<u32> waitingSites;
  for (Instruction& instruction : code) {
    if (!mayPoll(instruction)) continue;
    instruction.access.use = search.of(instruction);
    if (instruction.access.use == Use::Wait) waitingSites.insert(instruction.site);
  }
  // The compiler may peel the first pass off a loop.
  for (Instruction& instruction : code)
    if (instruction.access.use == Use::Test && waitingSites.contains(instruction.site))
      instruction.access.use = Use::Wait;
}

}  // namespace kernelpad::sim

#include "core/engine/sim/ptx/loops.h"

#include <algorithm>
#include <utility>

namespace kernelpad::sim::ptx {
namespace {

/// Lists of statements, by statement.
using StatementLists = std::vector<std::vector<size_t>>;

/// `name` is a label, or a table of them.
void addBranchTargets(const Function& function, int scope, const std::string& name,
                      std::vector<size_t>& targets) {
  std::vector<std::string> labels{name};
  for (; scope >= 0; scope = function.scopes[scope].parent) {
    const Scope& names = function.scopes[scope];
    if (const auto table = names.jumpTables.find(name); table != names.jumpTables.end())
      labels = table->second;
    std::erase_if(labels, [&](const std::string& label) {
      const auto found = names.labels.find(label);
      if (found != names.labels.end()) targets.push_back(found->second);
      return found != names.labels.end();
    });
  }
}

/// With one more entry, for the function's end.
StatementLists successorsIn(const Function& function) {
  StatementLists successors(function.statements.size() + 1);
  for (size_t at = 0; at < function.statements.size(); ++at) {
    const Statement& statement = function.statements[at];
    const std::string name = statement.opcode.substr(0, statement.opcode.find('.'));
    const bool branches = (name == "bra" || name == "brx") && !statement.operands.empty();
    if (branches)
      addBranchTargets(function, statement.scope, statement.operands.back().name, successors[at]);
    if (statement.guard || !(branches || name == "ret" || name == "exit" || name == "trap"))
      successors[at].push_back(at + 1);
  }
  return successors;
}

/// A depth-first walk from the first statement.
struct StatementWalk {
  explicit StatementWalk(const StatementLists& successors)
      : entered(successors.size()), left(successors.size()), predecessors(successors.size()) {
    size_t clock = 0;
    entered[0] = ++clock;
    std::vector<std::pair<size_t, size_t>> path{{0, 0}};
    while (!path.empty()) {
      const size_t from = path.back().first;
      const size_t edge = path.back().second++;
      if (edge == successors[from].size()) {
        left[from] = ++clock;
        path.pop_back();
        continue;
      }
      const size_t to = successors[from][edge];
      predecessors[to].push_back(from);
      if (entered[to] != 0) continue;
      entered[to] = ++clock;
      path.emplace_back(to, 0);
    }
  }

  bool isWithin(size_t statement, size_t head) const {
    return entered[head] <= entered[statement] && left[statement] <= left[head];
  }

  /// When the walk came to each statement, and when it was done with it. 0 if never.
  std::vector<size_t> entered;
  std::vector<size_t> left;
  StatementLists predecessors;
};

}  // namespace

Loops loopsOf(const Function& function) {
  const StatementWalk walk(successorsIn(function));
  std::vector<size_t> heads;
  for (size_t at = 0; at < function.statements.size(); ++at) {
    const auto closesLoop = [&](size_t from) { return walk.isWithin(from, at); };
    if (std::ranges::any_of(walk.predecessors[at], closesLoop)) heads.push_back(at);
  }
  std::ranges::sort(heads, {}, [&](size_t head) { return walk.entered[head]; });

  Loops loops{.innermost = std::vector<size_t>(function.statements.size())};
  for (const size_t head : heads) {
    const size_t loop = loops.parents.size();
    loops.parents.push_back(std::exchange(loops.innermost[head], loop));
    for (std::vector waiting{head}; !waiting.empty();) {
      const size_t at = waiting.back();
      waiting.pop_back();
      for (const size_t from : walk.predecessors[at]) {
        if (walk.isWithin(from, head) && std::exchange(loops.innermost[from], loop) != loop)
          waiting.push_back(from);
      }
    }
  }
  return loops;
}

}  // namespace kernelpad::sim::ptx

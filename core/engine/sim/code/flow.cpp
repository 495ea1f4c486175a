#include "core/engine/sim/code/flow.h"

#include <algorithm>
#include <span>

#include "core/engine/sim/code/uses.h"

namespace kernelpad::sim {
namespace {

/// The ordering recurses once a basic block at worst, and must fit the host's stack.
constexpr size_t kMostBasicBlocks = 30000;

/// Bourdoncle's weak topological order, which it finds from the last rank down to the first.
class Ranking {
 public:
  struct Node {
    std::span<Instruction> code;
    u32 visit = 0;
    u32 rank = 0;
    /// Of a loop's head: the rank of its back edges.
    u32 loopEnd = 0;
  };

  explicit Ranking(std::vector<Instruction>& code) : nodeAt_(code.size()) {
    size_t start = 0;
    for (size_t index = 0; index < code.size(); ++index) {
      nodeAt_[index] = nodes_.size();
      if (!code[index].endsBasicBlock()) continue;
      nodes_.push_back({std::span(code).subspan(start, index + 1 - start)});
      start = index + 1;
    }
  }

  bool run() {
    if (nodes_.size() > kMostBasicBlocks) return false;
    nextRank_ = 2 * static_cast<u32>(nodes_.size());
    visit(nodes_.front());
    for (Node& node : nodes_) {
      for (Instruction& instruction : node.code) instruction.rank = node.rank;
      for (Edge& edge : node.code.back().edges) {
        edge.backward = target(edge).rank <= node.rank;
        edge.rank = edge.backward ? target(edge).loopEnd : target(edge).rank;
      }
      if (node.loopEnd != 0) markWaits(node);
    }
    return true;
  }

 private:
  static constexpr u32 kDone = ~u32{0};

  Node& target(const Edge& edge) { return nodes_[nodeAt_[edge.target]]; }

  /// Returns the earliest visit that the node leads back to.
  u32 visit(Node& node) {
    stack_.push_back(&node);
    u32 head = node.visit = ++visits_;
    bool loops = false;
    for (const Edge& edge : node.code.back().edges) {
      const u32 earliest = target(edge).visit == 0 ? visit(target(edge)) : target(edge).visit;
      loops = loops || earliest <= head;
      head = std::min(head, earliest);
    }
    if (head != node.visit) return head;
    node.visit = kDone;
    for (; stack_.back() != &node; stack_.pop_back()) stack_.back()->visit = 0;
    stack_.pop_back();
    if (loops) {
      node.loopEnd = nextRank_--;
      for (const Edge& edge : node.code.back().edges)
        if (target(edge).visit == 0) visit(target(edge));
    }
    node.rank = nextRank_--;
    return head;
  }

  void markWaits(const Node& head) {
    std::vector<Instruction*> loads;
    for (const Node& node : nodes_) {
      if (node.rank < head.rank || node.rank > head.loopEnd) continue;
      for (Instruction& instruction : node.code) {
        const bool stores =
            instruction.action == Action::Store && instruction.access.space != Space::Parameter;
        if (stores || instruction.action == Action::Barrier) return;
        if (instruction.action == Action::Load) loads.push_back(&instruction);
      }
    }
    for (Instruction* load : loads) load->access.waits = true;
  }

  std::vector<Node> nodes_;
  std::vector<size_t> nodeAt_;
  std::vector<Node*> stack_;
  u32 visits_ = 0;
  u32 nextRank_ = 0;
};

}  // namespace

bool rankEdges(std::vector<Instruction>& code) {
  if (!Ranking(code).run()) return false;
  markUses(code);
  return true;
}

bool reaches(const std::vector<Instruction>& code, size_t from, size_t to) {
  std::vector<bool> seen(code.size());
  std::vector<size_t> pending{from};
  while (!pending.empty()) {
    const size_t index = pending.back();
    pending.pop_back();
    if (index == to) return true;
    if (seen[index]) continue;
    seen[index] = true;
    if (!code[index].endsBasicBlock()) pending.push_back(index + 1);
    for (const Edge& edge : code[index].edges) pending.push_back(edge.target);
  }
  return false;
}

}  // namespace kernelpad::sim

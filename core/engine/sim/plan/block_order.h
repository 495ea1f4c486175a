#pragma once

#include <span>
#include <vector>

#include "core/engine/sim/plan/plan.h"

namespace kernelpad::sim {

/// About as many as a large GPU holds at once.
constexpr size_t kMostWaitingWarps = 8192;

/// Fills it with the numbers from 0, in an order that is the same on every machine.
/// Key 0 leaves them in order.
void shuffle(std::span<u32> numbers, u64 key);

/// Which block, or Cluster of them, runs at each turn. With seed 0 they run in order.
///
/// A GPU starts blocks roughly in order, and scans that wait for earlier blocks count on it. So a
/// seed shuffles them only within groups that a GPU could hold at once.
class BlockOrder {
 public:
  explicit BlockOrder(const Plan& plan);

  u64 blockAt(u64 turn) const;
  /// All blocks below this one come before the turn.
  u64 firstUnstartedAt(u64 turn) const { return turn - turn % group_.size(); }

 private:
  u64 count_;
  std::vector<u32> group_;
  /// For the blocks left over at the end.
  std::vector<u32> rest_;
};

}  // namespace kernelpad::sim

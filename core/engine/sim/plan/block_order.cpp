#include "core/engine/sim/plan/block_order.h"

#include <algorithm>
#include <numeric>

namespace kernelpad::sim {

void shuffle(std::span<u32> numbers, u64 key) {
  std::iota(numbers.begin(), numbers.end(), 0U);
  if (key == 0) return;
  // std::shuffle may differ between libraries, and an Instant must come again on another machine.
  for (size_t left = numbers.size(); left > 1; --left) {
    key = mix(mix(key, left), key >> 29);
    std::swap(numbers[left - 1], numbers[(key >> 32) % left]);
  }
}

BlockOrder::BlockOrder(const Plan& plan) : count_(plan.clusterCount()) {
  const size_t resident = kMostWaitingWarps / (plan.warpCount() * plan.blocksTogether());
  group_.resize(plan.seed == 0 ? 1 : std::min({count_, u64{resident / 2}, u64{1024}}));
  rest_.resize(count_ % group_.size());
  shuffle(group_, plan.seed);
  shuffle(rest_, plan.seed);
}

u64 BlockOrder::blockAt(u64 turn) const {
  const u64 first = firstUnstartedAt(turn);
  return first + (count_ - first < group_.size() ? rest_ : group_)[turn - first];
}

}  // namespace kernelpad::sim

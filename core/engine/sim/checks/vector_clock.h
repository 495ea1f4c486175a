#pragma once

#include <memory>

#include "core/engine/sim/base/lanes.h"

namespace kernelpad::sim {

/// A time for each of some keys, and 0 for all others.
///
/// Copies share their parts. So a launch of a million blocks can hand one clock from block to
/// block, each adding a little, at a cost that grows only with what is added.
class VectorClock {
 public:
  VectorClock() = default;
  VectorClock(u64 key, u32 time);

  bool empty() const { return root_ == nullptr; }
  /// Copies are equal, but clocks that only have the same times need not be.
  bool operator==(const VectorClock&) const = default;
  u32 at(u64 key) const;
  /// Takes the later time for each key.
  void join(const VectorClock& other) {
    if (other.root_ != nullptr && other.root_ != root_) root_ = joined(root_, other.root_);
  }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  static Tree joined(const Tree& a, const Tree& b);

  Tree root_;
};

}  // namespace kernelpad::sim

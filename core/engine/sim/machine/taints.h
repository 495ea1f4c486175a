#pragma once

#include "core/engine/sim/code/instruction.h"

namespace kernelpad::sim {

/// Where an undefined value came from.
struct Origin {
  enum class Cause : u8 { Unwritten, InFlight, Shuffle };

  /// Generic. In a source variable it is the offset. For a shuffle it is the mask, shifted left by
  /// 32, and the lane that was read.
  u64 address = 0;
  /// For an unset register it is 0 until something does more than copy the value.
  u32 site = 0;
  /// The number of the source variable that was read, in the second pass.
  u32 variable = 0;
  u16 thread = 0;
  u8 bytes = 0;
  Cause cause = Cause::Unwritten;
  /// The value has been through arithmetic since, and so is no mere copy.
  bool computed = false;
  /// It has at least been shifted or masked, as also happens to padding when a struct is copied.
  bool altered = false;
};

/// The undefined bits of one lane of a register.
struct Taint {
  u64 bits = 0;
  Origin origin;
};

using TaintRow = std::array<Taint, kLanes>;

/// The undefined bits of a frame's registers. It costs nothing until there are some.
class Taints {
 public:
  bool any() const { return !registers_.empty(); }

  Mask lanes(Operand operand) const {
    return operand.isRegister() && operand.index < registers_.size()
               ? registers_[operand.index].lanes
               : 0;
  }

  Taint of(Operand operand, int lane) const {
    return hasLane(lanes(operand), lane) ? (*registers_[operand.index].row)[lane] : Taint{};
  }

  void set(Operand operand, int lane, Taint taint) {
    taint.bits &= lowBits(operand.bits);
    if (taint.bits == 0) return;
    if (operand.index >= registers_.size()) registers_.resize(operand.index + 1);
    Entry& entry = registers_[operand.index];
    if (!entry.row) entry.row = std::make_unique<TaintRow>();
    (*entry.row)[lane] = taint;
    entry.lanes |= laneBit(lane);
  }

  void clear(Operand operand, Mask cleared) {
    if (lanes(operand) != 0) registers_[operand.index].lanes &= ~cleared;
  }

  void clear() { registers_.clear(); }

 private:
  struct Entry {
    Mask lanes = 0;
    std::unique_ptr<TaintRow> row;
  };

  std::vector<Entry> registers_;
};

}  // namespace kernelpad::sim

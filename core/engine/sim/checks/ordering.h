#pragma once

#include <vector>

#include "core/engine/sim/checks/causality.h"

namespace kernelpad::sim {

/// Who made an access, where and when, in one word. All zeros is no access.
class AccessRecord {
 public:
  AccessRecord() = default;
  /// For lane 0 of the warp.
  AccessRecord(u64 time, int warp, Strength strength, u32 site)
      : bits_((time << kTimeShift) | (u64{site < kSites ? site : 0} << 12) |
              (static_cast<u64>(strength) << 10) | static_cast<u64>(warp * kLanes)) {}

  AccessRecord inLane(int lane) const {
    AccessRecord record = *this;
    record.bits_ |= static_cast<u64>(lane);
    return record;
  }

  int thread() const { return static_cast<int>(bits_ & 1023U); }
  int warp() const { return static_cast<int>((bits_ >> 5) & 31U); }
  Strength strength() const { return static_cast<Strength>((bits_ >> 10) & 3U); }
  u32 site() const { return (bits_ >> 12) % kSites; }
  u64 time() const { return bits_ >> kTimeShift; }

 private:
  static constexpr int kTimeShift = 28;
  static constexpr u32 kSites = 1U << 16;

  u64 bits_ = 0;
};

/// Which accesses of a block's threads to shared memory are ordered by their synchronisation.
///
/// Time passes only when threads synchronise. Barriers and warp collectives are followed exactly.
/// Fences, locks and flags are followed by warp and not by address, so around them a race can be
/// missed but is not made up. It passes barriers on to the stricter account of global memory.
class Ordering {
 public:
  u64 now() const { return now_; }
  /// Accesses before this time are ordered with all that is to come.
  u64 lastBarrier() const { return barrier_; }

  bool precedes(AccessRecord earlier, int thread) const {
    return earlier.time() < barrier_ || earlier.thread() == thread || synchronised(earlier, thread);
  }

  Causality& causality() { return causality_; }

  void syncBlock() {
    barrier_ = ++now_;
    causality_.syncBlock();
  }
  /// A barrier of some warps, at which only the `waiting` ones wait.
  void syncWarps(Mask arrived, Mask waiting);
  void syncLanes(int warp, Mask lanes, bool wholeWarp);
  void release(int warp);
  void acquire(int warp);

 private:
  /// For each warp or lane, the time before which its accesses are known of.
  using Clock = Row;

  bool synchronised(AccessRecord earlier, int thread) const;

  std::array<Clock, kMaxWarps> ofWarps_{};
  Clock released_{};
  u64 now_ = 1;
  u64 barrier_ = 1;
  /// By thread, of the lanes of its warp. Empty until part of a warp synchronises.
  std::vector<Clock> ofLanes_;
  Causality causality_;
};

}  // namespace kernelpad::sim

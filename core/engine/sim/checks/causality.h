#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "core/engine/sim/checks/access_stamp.h"
#include "core/engine/sim/checks/vector_clock.h"
#include "core/engine/sim/code/instruction.h"

namespace kernelpad::sim {

/// What whoever reads a flag, a lock or a counter may learn from those who wrote it.
struct Signal {
  VectorClock released;
  /// Also what was released with too small a scope.
  VectorClock meant;
};

/// By the generic address of a word.
using Signals = std::unordered_map<u64, Signal>;

/// Some lanes of a warp, and when they last synchronised.
struct LaneGroup {
  Mask lanes = 0;
  u32 time = 0;
};

/// They share no lane.
using LaneGroups = std::array<LaneGroup, 4>;

/// Which accesses to global memory lie in a warp's past, at one instant.
struct Past {
  /// Those of its block, and of itself, before these times.
  u32 blockHorizon = 0;
  u32 warpHorizon = 0;
  LaneGroups groups;
  /// Those that it has heard of through flags and locks.
  VectorClock known;
  /// Also those that it would have, with the right fences.
  VectorClock meant;

  /// Whether a barrier, or the program's own order, puts `earlier` before `later`.
  bool hasWithinBlock(const AccessStamp& earlier, const AccessStamp& later) const {
    if (earlier.when.block != later.when.block) return false;
    if (earlier.thread() == later.thread() || earlier.when.time < blockHorizon) return true;
    if (earlier.warp() != later.warp()) return false;
    const Mask both = laneBit(earlier.thread() % kLanes) | laneBit(later.thread() % kLanes);
    return earlier.when.time < warpHorizon ||
           std::ranges::any_of(
               groups,
               [&](const LaneGroup& group) {
                 return (group.lanes & both) == both && earlier.when.time < group.time;
               });
  }
};

bool hasHeardOf(const VectorClock& clock, const AccessStamp& earlier);

/// Follows, for one block, the order that PTX's memory model gives to accesses to global memory.
///
/// A fence releases all in the warp's past, a later atomic or volatile write leaves that at its
/// address, and whoever reads the address so acquires it. It is kept by warp, and a barrier of some
/// threads counts for all before it. So a race around such code can be missed, but is not made up.
class Causality {
 public:
  /// If it is `exact`, a barrier of some warps counts only for what lies in their past.
  void start(u64 block, size_t warps, bool exact = false);

  u32 now() const { return now_; }
  Past pastOf(int warp) const;
  LockState holdOf(int warp, Mask lanes) const {
    return (lanes & ~warps_[warp].holders) == 0 ? warps_[warp].hold : LockState::None;
  }

  void syncBlock();
  /// A barrier of some warps, at which only the `waiting` ones wait.
  void syncWarps(Mask arrived, Mask waiting);
  void syncLanes(int warp, Mask lanes, bool wholeWarp);
  void fence(int warp, bool blockScope);

  /// Lets time pass, and returns the new time.
  u32 tick() { return ++now_; }
  /// The warp's past with all that it does until time passes.
  VectorClock pastUpToNow(int warp) const;
  VectorClock release(int warp) {
    VectorClock past = pastUpToNow(warp);
    tick();
    return past;
  }
  void acquire(int warp, const VectorClock& past) {
    quiet_ = false;
    warps_[warp].heard.known.join(past);
  }

  bool hasReleased(int warp) const { return !warps_[warp].heard.toBlock.empty(); }
  /// Whether a read could learn anything. Throughout, `launch` is null for shared memory.
  bool hasSignals(const Signals* launch) const {
    return !signals_.empty() || (launch != nullptr && !launch->empty());
  }
  void send(int warp, u64 word, const Access& access, Signals* launch);
  void receive(int warp, u64 word, const Access& access, const Signals* launch);

  void takeLock(int warp, int lane, u64 address, const Access& access);
  /// A lane gives a lock back by writing to it again.
  void dropLocks(int warp, Mask lanes, const Row& addresses) {
    Mask& holders = warps_[warp].holders;
    for (const int lane : Lanes(lanes & holders))
      if (locks_[warp * kLanes + lane] == addresses[lane]) holders &= ~laneBit(lane);
  }

 private:
  struct Heard {
    VectorClock known;
    /// From relaxed reads. The next fence makes it known.
    VectorClock pending;
    VectorClock meant;
    /// What its fences have released.
    VectorClock toBlock;
    VectorClock toDevice;

    void join(const Heard& other);
    bool operator==(const Heard&) const = default;
  };

  struct WarpState {
    u32 blockHorizon = 0;
    u32 warpHorizon = 0;
    LaneGroups groups;
    Mask holders = 0;
    LockState hold = LockState::None;
    Heard heard;
  };

  void share(Mask from, Mask to);

  u32 block_ = 0;
  u32 now_ = 1;
  u32 barrier_ = 0;
  /// No warp has fenced, locked or heard anything yet, which is so of most kernels.
  bool quiet_ = true;
  bool exact_ = false;
  std::vector<WarpState> warps_;
  /// By thread, the address of the last lock that it took. Empty until one does.
  std::vector<u64> locks_;
  Signals signals_;
};

}  // namespace kernelpad::sim

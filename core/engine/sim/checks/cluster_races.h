#pragma once

#include <optional>
#include <span>

#include "core/engine/sim/checks/causality.h"

/// Races on the shared memory of a kernel with clusters, mbarriers, bulk copies or wgmma.
///
/// A copy or a product goes on after its thread has, so it counts as an agent of its own. An
/// agent's time is the phase of the copy's barrier, or the number of the group that it is committed
/// in. Whoever waits for that phase or group has the agent's accesses in its past.
namespace kernelpad::sim {

/// Who made an access to shared memory, where and when.
struct SharedStamp {
  enum class By : u8 {
    Nobody,
    Thread,
    /// A copy that reports to an mbarrier.
    BarrierCopy,
    /// A bulk copy to global memory.
    GroupCopy,
    Product,
  };

  /// The agent's number in its cluster. For a thread, the low bits of its block's index.
  u32 actor = 0;
  u32 time = 0;
  u16 site = 0;
  /// The one that made it or started it, and its block's rank.
  u16 thread = 0;
  u8 rank = 0;
  By by = By::Nobody;
  Strength strength = Strength::Plain;
  /// An ordinary store, which copies and products see only after a proxy fence.
  bool needsFence = false;

  bool operator==(const SharedStamp&) const = default;
};

/// What an agent is called in a VectorClock.
constexpr u64 agentKey(u64 cluster, u32 agent) {
  return (u64{1} << 62) | ((cluster & lowBits(30)) << 32) | agent;
}

/// What lies in one thread's past.
class Viewpoint {
 public:
  Viewpoint(Past past, u64 cluster, u64 block, int thread)
      : past_(std::move(past)), cluster_(cluster), self_{{static_cast<u32>(block), 0}, {}} {
    moveTo(thread);
  }

  /// To another thread of the warp.
  void moveTo(int thread) {
    self_.who.thread = thread & 1023;
    lastSeen_ = {};
  }

  bool sees(const SharedStamp& earlier) {
    return earlier.by == SharedStamp::By::Nobody || earlier == lastSeen_ || seesAnew(earlier);
  }

 private:
  bool seesAnew(const SharedStamp& earlier);

  Past past_;
  u64 cluster_;
  AccessStamp self_;
  /// Neighbouring bytes mostly have the same stamp.
  SharedStamp lastSeen_;
};

/// The last accesses to each part of one block's shared memory.
class SharedHistory {
 public:
  struct Request {
    u32 offset = 0;
    u32 bytes = 0;
    SharedStamp stamp;
    bool writes = false;
    /// It stores what is there already.
    bool unchanged = false;
  };

  struct Race {
    SharedStamp earlier;
    bool earlierWrote = false;
    u32 offset = 0;
    /// Both accesses are volatile.
    bool mild = false;
    /// Nothing had written the bytes before.
    bool fresh = false;
  };

  /// What some requests of one instruction meet with first.
  struct Outcome {
    std::optional<Race> race;
    /// The latest ordinary store of the same block that a copy or a product reads.
    std::optional<Race> lastStore;
  };

  /// `unoptimised` is as for SharedRaces.
  SharedHistory(u64 bytes, bool unoptimised)
      : pages_(bytes / kPageBytes + 1), unoptimised_(unoptimised) {}

  void clear();
  void add(const Request& request, Viewpoint& view, Outcome& outcome);

 private:
  static constexpr u32 kPageBytes = 128;

  struct Cell {
    SharedStamp write;
    /// The last read, and one by another warp or agent if there was one.
    SharedStamp read;
    SharedStamp otherRead;
  };

  /// Its cells, of 16 bytes at first, are halved until each access covers whole ones.
  using Page = std::vector<Cell>;

  std::span<Cell> cellsOf(u32 offset, u32 bytes);
  static void read(Cell& cell, const Request& request, Viewpoint& view, Outcome& outcome);
  void write(Cell& cell, const Request& request, Viewpoint& view, Outcome& outcome) const;

  std::vector<Page> pages_;
  bool unoptimised_;
};

}  // namespace kernelpad::sim

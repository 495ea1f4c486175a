#pragma once

#include <deque>

#include "core/engine/sim/checks/cluster_races.h"
#include "core/engine/sim/code/async_operation.h"
#include "core/engine/sim/machine/step.h"

namespace kernelpad::sim {

/// An mbarrier. Its 8 bytes of shared memory hold only a mark.
struct PhaseBarrier {
  /// What one phase is told to expect, and what its copies bring.
  struct Bytes {
    u64 expected = 0;
    u64 brought = 0;
    /// The last of each, or nobody.
    SharedStamp expecter;
    SharedStamp copier;
    Moment expectedAt;
  };

  /// Of the copies that report to it.
  u32 agent = 0;
  u64 address = 0;
  SharedStamp initialiser;
  u32 arrivalsPerPhase = 0;
  u32 lacking = 0;
  /// How many have completed.
  u32 phase = 0;
  Bytes bytes;
  Bytes lastBytes;
  /// The last arrival of this phase, and that of the one before. Nobody if it also dropped out.
  SharedStamp lastArrival;
  SharedStamp closingArrival;
  /// Copies land when the round ends, so that one too many is seen as that.
  bool copying = false;
  /// A copy came from a thread that cannot know that the last phase is over.
  bool copiedLate = false;
  /// The past of all that have arrived, and of those that arrived in the phases that are complete.
  VectorClock arrived;
  VectorClock completed;
};

/// An access to a block's shared memory that the block must not exit before.
struct Visitor {
  enum class Kind : u8 { Access, Arrival, Copy };

  Kind kind = Kind::Access;
  SharedStamp stamp;
  u32 offset = 0;
  u32 unit = 0;
  Moment moment;
};

struct ProductGroup {
  /// That of the whole warpgroup at its last wgmma. Once it is committed, it is in that too.
  VectorClock past;
  /// Of its last wgmma.
  u32 site = 0;
};

struct AsyncWarp {
  /// The lanes that have arrived at the cluster's barrier, and those that may now pass it.
  Mask atCluster = 0;
  Mask passCluster = 0;
  /// How many groups of bulk copies each lane has committed.
  std::array<u32, kLanes> bulkGroups{};
  /// How many groups of products it has committed, and of those how many it has waited for.
  u32 committed = 0;
  u32 awaited = 0;
  /// The last few that it has committed.
  std::deque<ProductGroup> groups;
  ProductGroup open;
  /// It has run a wgmma.fence.
  bool fenced = false;
};

/// What only a block of an asynchronous kernel has.
struct AsyncBlock {
  SharedHistory history;
  std::vector<AsyncWarp> warps;
  /// By their offsets.
  std::map<u32, PhaseBarrier> barriers;
  /// The last of each actor, warp and site.
  std::map<std::tuple<SharedStamp::By, u32, int, u32>, Visitor> visitors;
  /// By the block's own Causality.
  u32 lastProxyFence = 0;
  /// The site of a wait at an mbarrier whose result decides no branch, or 0.
  u32 untestedWait = 0;
};

/// Blocks that run side by side, and are paused together. Unless the kernel is asynchronous, blocks
/// have no means to touch each other, and each is a cluster of its own.
struct Cluster {
  explicit Cluster(const Plan& launch);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  /// Makes it the cluster at `clusterIndex`, about to start.
  void start(u64 clusterIndex, Effects& sink);
  /// One that has yet to finish, and that runs if any does.
  const Block& busiest() const;
  bool changedGlobal() const { return std::ranges::any_of(blocks, &Block::changedGlobal); }
  bool polledGlobal() const { return std::ranges::any_of(blocks, &Block::polledGlobal); }

  const Plan* plan;
  u64 index = 0;
  /// By rank.
  std::vector<Block> blocks;
  std::vector<AsyncBlock> async;

  /// The past of those that have arrived at its barrier, and the same when that last opened.
  VectorClock arrived;
  VectorClock passed;
  /// Of the flags in its blocks' shared memory.
  Signals flags;
  /// How many mbarriers it has initialised.
  u32 barrierCount = 0;
  /// Set by whatever may end a wait at an mbarrier, at its barrier or for a warpgroup.
  bool stirred = false;
  /// Since it was last stirred: the rounds in which nothing could run, and whether a loop has spun.
  int stalls = 0;
  bool spun = false;
  /// The waits at mbarriers fail at the start of the next round.
  bool timeUp = false;
};

/// Agents are numbered with the threads' bulk copies first, then the warpgroups' products, and then
/// the mbarriers.
namespace agents {

constexpr u32 kThreads = kMostBlocksInCluster * kMaxWarps * kLanes;

constexpr u32 ofBulkCopies(u32 rank, int thread) { return rank * kMaxWarps * kLanes + thread; }
constexpr u32 ofProducts(u32 rank, int warpgroup) {
  return kThreads + rank * kMaxWarps + warpgroup;
}
constexpr u32 ofBarrier(u32 number) { return 2 * kThreads + number; }

}  // namespace agents

inline bool awaits(const Path& path, AsyncOperation what) {
  return path.state == Path::State::AtMeeting && asyncOperationOf(*path.next) == what;
}

inline AsyncWarp& asyncWarpOf(const Step& step) { return step.block.async->warps[step.warp.index]; }

/// The block whose shared memory an address that has been located lies in.
inline Block& ownerOf(const Step& step, u64 address) {
  const std::optional<u32> rank =
      layout::slotOf(address) == layout::kSharedSlot ? layout::rankIn(address) : std::nullopt;
  return rank ? step.block.cluster->blocks[*rank] : step.block;
}

}  // namespace kernelpad::sim

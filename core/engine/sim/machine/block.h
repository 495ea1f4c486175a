#pragma once

#include <QSet>

#include "core/engine/sim/checks/shared_races.h"
#include "core/engine/sim/effects/effects.h"
#include "core/engine/sim/machine/warp.h"
#include "core/engine/sim/machine/watcher.h"

namespace kernelpad::sim {

struct AsyncBlock;
struct Cluster;

struct Barrier {
  /// By warp.
  std::array<Mask, kMaxWarps> arrived{};
  /// 0 for all threads.
  u64 expected = 0;
  int votes = 0;
  /// The first to arrive, or null while nobody has.
  const Instruction* instruction = nullptr;
  u32 site = 0;
  int thread = 0;
};

/// Finds that a block has come back to a state that it was in, by Brent's method.
struct CycleSearch {
  u64 quietRounds = 0;
  u64 remembered = 0;
  /// Lanes that wait for a loop to end are let past it, in case it waits for them.
  bool loopsYield = false;
  int spinningRounds = 0;
};

/// The whole state of one running block. Its course depends only on its cluster and on global
/// memory, so a block can be paused, or run again to the same step.
struct Block {
  explicit Block(const Plan& launch);

  /// Makes it the block at `blockIndex`, about to start.
  void start(u64 blockIndex, Effects& sink);
  /// Gives a frame its registers, and its lanes their part of the stack.
  static void enter(Warp& warp, Frame& frame, Mask lanes);
  Moment moment() const { return {index, steps}; }

  Ordering ordering;
  const Plan* plan;
  Effects* effects = nullptr;
  /// The plan's.
  Watcher* watcher = nullptr;
  u64 index = 0;
  std::vector<Warp> warps;
  /// In which the warps have their turns.
  std::vector<u32> warpOrder;
  ScratchBytes shared;
  ScratchBytes arguments;
  std::array<Barrier, 16> barriers;

  /// Instructions so far, each counted once a warp.
  u64 steps = 0;
  /// Set by whatever changes memory or reads the clock.
  bool progressed = false;
  bool changedGlobal = false;
  /// It has read global memory in a way that another block's write can answer.
  bool polledGlobal = false;
  bool yielded = false;
  CycleSearch cycle;

  /// The sectors of global memory that its atomics have updated, each with the first warp to do so.
  QHash<u64, int> atomicSectors;
  /// Those that its wasteful accesses have touched.
  QSet<u64> scatteredSectors;

  SharedRaces races;
  /// Of each Copied byte of shared memory and the stacks, by its address and its thread.
  std::map<std::pair<u64, int>, Origin> origins;
  /// The last stores of threads that have exited since the last barrier, with one such thread each.
  std::vector<std::pair<Visit, int>> departures;

  /// The cluster owns it, and its asynchronous part, which is null unless the kernel is so.
  Cluster* cluster = nullptr;
  AsyncBlock* async = nullptr;
  u32 rank = 0;
};

}  // namespace kernelpad::sim

#pragma once

#include "core/engine/sim/machine/cluster.h"

namespace kernelpad::sim {

enum class BlockStatus : u8 {
  Running,
  Finished,
  /// It has long been polling global memory, perhaps for a block that has yet to run.
  Waiting,
  /// It repeats itself exactly, and will for ever unless another block changes global memory.
  Stuck,
};

/// Gives each warp one turn, of some milliseconds at most. Throws Fatal and NeedsTurn.
BlockStatus runRound(Cluster& cluster);

/// The time-out fault of an unfinished block: "Thread 3 of block 0 <what> the loop on line
/// 7<rest>".
Fault loopFault(const Block& block, const QString& what, const QString& rest);

/// For a cluster that is Stuck when no other can help it.
Fault stuckFault(const Cluster& cluster, bool allStarted);

}  // namespace kernelpad::sim

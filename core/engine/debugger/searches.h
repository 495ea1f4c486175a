#pragma once

#include "core/engine/debugger/replay.h"

/// Searches through all the warps of a Replay. Each throws Unanswered if it cannot be finished.
namespace kernelpad::sim {

struct BreakpointHit {
  DebugPlace place;
  /// The lanes in which its condition holds.
  Mask lanes = 0;
  QString condition;
};

/// The nearest one after `from`, or before it. With no `from`, the first of all.
std::optional<BreakpointHit> findBreakpoint(Replay& replay, const QList<Breakpoint>& breakpoints,
                                            const std::optional<DebugPlace>& from, bool backward);

/// The last access that fits, up to some moment.
struct AccessWanted {
  u64 address = 0;
  u64 bytes = 0;
  bool writes = true;
  /// Each is left out for any. Bytes of a stack or of shared memory need their thread or their
  /// block.
  std::optional<u64> block;
  std::optional<int> thread;
  std::optional<int> line;
  /// It comes before this instruction of this block.
  std::optional<Moment> before;
  /// Set if `address` is an offset in the shared memory of this block, in the cluster of `block`.
  std::optional<u64> owner;
};

struct AccessFound {
  Moment moment;
  int thread = 0;
  /// What the bytes held just afterwards. Empty if that is not known.
  QByteArray bytes;
};

std::optional<AccessFound> findAccess(Replay& replay, qint64 launch, const AccessWanted& wanted);

/// The warp that ran at that instruction of the block.
int warpAt(Replay& replay, qint64 launch, Moment moment);

/// The fault of the replayed code that is most like `like`, or else its first error.
std::optional<Fault> findFault(Replay& replay, const Fault& like);

}  // namespace kernelpad::sim

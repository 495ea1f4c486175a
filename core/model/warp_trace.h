#pragma once

#include <QStringList>

#include "core/model/device_info.h"
#include "core/model/elements.h"
#include "core/model/fault.h"

/// What one warp does in the simulator, step by step. A mask of lanes has a bit for each.
namespace kernelpad {

constexpr int kLanesInWarp = 32;
constexpr int kSharedBanks = 32;
constexpr qint64 kSectorSize = 32;
constexpr qint64 kBankWordSize = 4;

/// One memory instruction of a warp.
struct WarpAccess {
  enum class Space { Global, Shared, Constant };
  enum class Kind { Load, Store, Atomic };
  /// The code that makes it. DebugOnly is known to have no match in the optimised code.
  enum class Build { Optimised, DebugOnly, Debug };

  struct Lane {
    int lane = 0;
    /// The index of its buffer or variable among the access's `arrays`.
    qint64 array = 0;
    /// In bytes from that one's start, which in global memory is a sector's.
    qint64 offset = 0;
    /// In bytes from the start of the block's shared memory.
    qint64 sharedOffset = 0;
    /// What was loaded, stored or added. Empty if it is undefined, or the copy is asynchronous.
    QByteArray value;

    KERNELPAD_FIELDS(lane, array, offset, sharedOffset, value)
  };

  Space space = Space::Global;
  Kind kind = Kind::Load;
  /// For one lane.
  qint64 bytes = 0;
  /// As the instruction has it, which may be Unsigned for any data that is only moved.
  layout::Scalar scalar = layout::Scalar::Unsigned;
  qint64 scalarBytes = 0;
  QStringList arrays;
  QList<Lane> lanes;
  /// Of a shared access: those that it takes, and the fewest that one so wide could.
  qint64 wavefronts = 0;
  qint64 fewestWavefronts = 0;
  Build build = Build::Optimised;

  KERNELPAD_FIELDS(space, kind, bytes, scalar, scalarBytes, arrays, lanes, wavefronts,
                   fewestWavefronts, build)
};

enum class WarpState { Running, AtBarrier, Exited };

/// One visit of some lanes to one source line.
struct WarpStep {
  /// From 1, in the file of the innermost call.
  int line = 0;
  quint32 active = 0;
  /// The lanes that have not exited. Those that are not active wait.
  quint32 live = 0;
  /// For each lane that waits, the line that it will go on at; else 0.
  QList<int> waitingAt;
  /// If the line has a branch that splits the active lanes, those that take it.
  quint32 branching = 0;
  /// The line has a barrier.
  bool barrier = false;
  /// It has lanes of the step before, and others that were waiting.
  bool rejoined = false;
  /// A call has returned, and the line that made it goes on.
  bool resumed = false;
  std::optional<WarpAccess> access;
  /// Of each warp of the block.
  QList<WarpState> warps;
  /// The block's shared memory afterwards, and a byte for each of its own that is 1 if it is
  /// written.
  QByteArray shared;
  QByteArray sharedWritten;

  KERNELPAD_FIELDS(line, active, live, waitingAt, branching, barrier, rejoined, resumed, access,
                   warps, shared, sharedWritten)
};

struct SharedArray {
  QString name;
  /// In bytes, within the block's shared memory.
  qint64 offset = 0;
  qint64 bytes = 0;

  KERNELPAD_FIELDS(name, offset, bytes)
};

struct TracedLaunch {
  QString kernel;
  Extent grid;
  Extent block;

  KERNELPAD_FIELDS(kernel, grid, block)
};

}  // namespace kernelpad

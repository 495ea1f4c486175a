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

  KERNELPAD_FIELDS(space, kind, bytes, scalar, scalarBytes, arrays, lanes, wavefronts,
                   fewestWavefronts)
};

enum class WarpState { Running, AtBarrier, Exited };

/// Instructions in a row, of one source line and the same lanes, with one access at most.
struct WarpStep {
  /// From 1; 0 for code with no line in the file.
  int line = 0;
  quint32 active = 0;
  /// The lanes that have not exited. Those that are not active wait.
  quint32 live = 0;
  /// For each lane that waits, the line that it will go on at; else 0.
  QList<int> waitingAt;
  /// If the step ends in a branch that splits the active lanes, those that take it.
  quint32 branching = 0;
  /// It ends at a barrier.
  bool barrier = false;
  std::optional<WarpAccess> access;
  /// Of each warp of the block.
  QList<WarpState> warps;
  /// The block's shared memory afterwards, and a byte for each of its own that is 1 if it is
  /// written. On the way from a worker, both are empty where they are as in the step before.
  QByteArray shared;
  QByteArray sharedWritten;

  KERNELPAD_FIELDS(line, active, live, waitingAt, branching, barrier, access, warps, shared,
                   sharedWritten)
};

struct TraceQuery {
  enum class Seek {
    /// The step of this number.
    Step,
    /// The first after it that starts the line, or ends at a barrier; else the last of all.
    Line,
    Barrier,
    /// The step at the instant, in whichever warp ran then.
    Instant,
    /// The last write to an element.
    Writer
  };

  QString variant;
  /// The launch, the block and the warp to follow. Only Seek::Instant heeds its instructions.
  Instant place;
  Seek seek = Seek::Step;
  qint64 step = 0;
  int line = 0;
  QString buffer;
  qint64 element = 0;

  KERNELPAD_FIELDS(variant, place, seek, step, line, buffer, element)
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

/// The steps around the one that was sought. No others are kept, however long the warp runs.
struct WarpTrace {
  QList<TracedLaunch> launches;
  /// The warp that was followed.
  Instant place;
  QList<SharedArray> sharedArrays;
  QList<WarpStep> steps;
  /// The number of the first of them, of the one that was sought, and of all that the warp takes.
  qint64 first = 0;
  qint64 sought = 0;
  qint64 total = 0;
  /// False if nothing was what was sought, so that `sought` is the last.
  bool found = false;
  /// The fault that ended the run before the block had finished.
  std::optional<Fault> ending;
  /// After Seek::Writer, the lane that wrote; absent if nothing did.
  std::optional<int> writer;

  KERNELPAD_FIELDS(launches, place, sharedArrays, steps, first, sought, total, found, ending,
                   writer)
};

}  // namespace kernelpad

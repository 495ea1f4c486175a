#pragma once

#include <tl/expected.hpp>

#include <QString>

#include <optional>

#include "core/base/fields.h"

namespace kernelpad {

/// An instant of a run in the simulator, which comes again whenever the run is repeated.
struct Instant {
  /// Among the variant's launches.
  qint64 launch = 0;
  /// Flat.
  qint64 block = 0;
  /// How many instructions the block's warps had begun.
  qint64 instructions = 0;
  /// Absent for the warp that began the last of them.
  std::optional<qint64> warp;

  bool operator==(const Instant&) const = default;
  KERNELPAD_FIELDS(launch, block, instructions, warp)
};

struct PlaceInHeader {
  /// As the compiler names it.
  QString file;
  int line = 0;

  bool operator==(const PlaceInHeader&) const = default;
  KERNELPAD_FIELDS(file, line)
};

/// A thread that has a part in a fault, with the bytes that it touched if the fault is a race.
struct FaultParty {
  /// Both are flat.
  qint64 block = 0;
  int thread = 0;
  quint64 address = 0;
  quint64 bytes = 0;
  bool writes = false;
  std::optional<int> line;
  /// Set if `address` is an offset in the shared memory of this block of the cluster.
  std::optional<qint64> owner;
};

/// Something that went wrong on a device.
struct Fault {
  enum class Kind {
    OutOfBounds,
    Misaligned,
    Race,
    Barrier,
    Uninitialised,
    Assert,
    Unsupported,
    Launch,
    Other
  };

  Kind kind = Kind::Other;
  /// Whole sentences, with the buffer, index, block and thread where they are known.
  QString message;
  /// The line in the user's file, from 1.
  std::optional<int> line;
  /// The line of the other party to a race, or to a barrier that is never passed.
  std::optional<int> otherLine;
  /// Worth a look, but the run goes on and may be correct.
  bool warning = false;
  /// The kernel would never end, or not in time: the verdict is a time-out.
  bool timeout = false;
  /// The simulator lacks the time or the memory, and a smaller size may cure that.
  bool tooLarge = false;
  std::optional<Instant> instant;
  /// The machine is at fault and not the kernel, as when the host has no memory left or a worker is
  /// killed.
  bool machine = false;
  /// The source is wrong here whatever the optimiser makes of it, so the simulator's second pass
  /// may report it.
  bool asWritten = false;
  /// Set if it happened in a header. `line` is then the file's line that led there, if any did.
  std::optional<PlaceInHeader> inHeader;
  /// Of an access that the simulator refuses, or whose value is undefined. It stays in the worker.
  std::optional<quint64> address;
  /// Those that the message names, where they are known. The first is the one that ran at
  /// `instant`. They stay in the worker.
  QList<FaultParty> parties;
  /// The buffer or the shared variable of a race with two parties. It stays in the worker.
  QString array;

  KERNELPAD_FIELDS(kind, message, line, otherLine, warning, timeout, tooLarge, instant, machine,
                   asWritten, inHeader)
};

template <class T>
using Attempt = tl::expected<T, Fault>;

inline tl::unexpected<Fault> fault(Fault::Kind kind, QString message) {
  return tl::unexpected(Fault{kind, std::move(message)});
}

inline tl::unexpected<Fault> machineFault(QString message) {
  return tl::unexpected(Fault{.message = std::move(message), .machine = true});
}

}  // namespace kernelpad

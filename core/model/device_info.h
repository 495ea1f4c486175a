#pragma once

#include <QStringList>

#include <optional>

#include "core/base/fields.h"

namespace kernelpad {

/// A grid or a block. Wider than dim3, so that a value too large for it can be reported.
struct Extent {
  qint64 x = 1;
  qint64 y = 1;
  qint64 z = 1;

  qint64 volume() const { return x * y * z; }
  bool operator==(const Extent&) const = default;
  KERNELPAD_FIELDS(x, y, z)
};

/// What a device accepts in one launch.
struct LaunchLimits {
  Extent grid;
  Extent block;
  qint64 threadsPerBlock = 0;
  /// Static and dynamic together, with the opt-in made.
  qint64 sharedBytesPerBlock = 0;

  KERNELPAD_FIELDS(grid, block, threadsPerBlock, sharedBytesPerBlock)
};

/// The driver's numbers for the attributes that Kernelpad computes with.
enum class Attribute {
  RegistersPerBlock = 12,
  ClockKilohertz = 13,
  MemoryClockKilohertz = 36,
  MemoryBusBits = 37,
  ThreadsPerSm = 39,
  SharedBytesPerSm = 81,
  RegistersPerSm = 82,
  SingleToDoubleRatio = 87,
  SharedBytesPerBlockOptIn = 97,
  BlocksPerSm = 106,
  ReservedSharedBytesPerBlock = 111
};

/// What `sm_count` is in the simulator: few, so that a grid that it sizes is quick to run.
constexpr qint64 kSimulatedMultiprocessors = 4;

struct DeviceInfo {
  /// What --device takes: the CUDA ordinal, or "sim".
  QString id;
  QString name;
  bool simulated = false;
  /// "GPU-" and the UUID, as nvidia-smi writes it; empty for the simulator.
  QString uuid;
  /// Major times ten plus minor, as in a target's name: 90 for 9.0.
  int capability = 0;
  /// The CUDA version that the driver supports: 13000 for 13.0.
  std::optional<int> driverVersion;
  std::optional<qint64> memoryBytes;
  std::optional<qint64> multiprocessors;
  std::optional<qint64> l2Bytes;
  LaunchLimits limits;
  /// Every answer of the driver's, by the attribute's number.
  QList<std::optional<qint64>> attributes;
  /// The name of the remote machine that it is in, or empty for this one. Only a client knows it,
  /// so it is not among the fields.
  QString machine;

  /// Unique among all machines' devices.
  QString key() const { return machine.isEmpty() ? id : id + '@' + machine; }
  QString title() const { return machine.isEmpty() ? name : name + " on " + machine; }
  /// Absent also where the driver answers 0, as it does for a clock that it does not know.
  std::optional<qint64> positive(Attribute attribute) const {
    const std::optional<qint64> value = attributes.value(static_cast<int>(attribute));
    return value > 0 ? value : std::nullopt;
  }

  KERNELPAD_FIELDS(id, name, simulated, uuid, capability, driverVersion, memoryBytes,
                   multiprocessors, l2Bytes, limits, attributes)
};

}  // namespace kernelpad

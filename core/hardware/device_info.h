#pragma once

#include <QString>

#include <optional>

#include "core/base/fields.h"

namespace kernelpad {

/// A grid or a block. Wider than dim3, so that a value too large for it can be reported.
struct Extent {
  qint64 x = 1;
  qint64 y = 1;
  qint64 z = 1;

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

  KERNELPAD_FIELDS(id, name, simulated, uuid, capability, driverVersion, memoryBytes,
                   multiprocessors, l2Bytes, limits)
};

}  // namespace kernelpad

#pragma once

#include "core/storage/stored_run.h"

namespace kernelpad {

/// A best point in the JSON of `kpad sweep`, as a baseline.
struct StoredWinner {
  /// Each is "NAME=VALUE": the problem size that it won at, and all its values.
  QStringList size;
  QStringList values;
  /// Its source has those values.
  StoredRun run;

  /// Whether it solved the same problem as a point with these values, of which `otherSize` are
  /// sizes.
  bool hasSizeOf(const QStringList& otherSize, const QStringList& otherValues) const;
};

/// The JSON of `kpad run` gives one, with the values that it was given.
Result<QList<StoredWinner>> readStoredSweep(const QString& path, Blocking blocking);

}  // namespace kernelpad

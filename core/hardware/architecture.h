#pragma once

#include <span>

#include "core/base/problem.h"
#include "core/model/device_info.h"

namespace kernelpad {

/// The limits of one compute capability. What is absent or empty is unknown, and is never taken
/// from a neighbour.
struct Architecture {
  using Figure = std::optional<qint64>;

  int capability = 0;
  /// It has a row in resources/hardware/architectures.csv.
  bool known = false;
  /// The GPU whose driver had the last word on the figures, or empty.
  QString answeredBy;
  QString name;

  Figure fp32Lanes;
  Figure fp64Lanes;
  Figure blocksPerSm;
  Figure warpsPerSm;
  Figure threadsPerSm;
  Figure registersPerSm;
  Figure registersPerBlock;
  Figure registersPerThread;
  Figure sharedBytesPerSm;
  Figure sharedBytesPerBlock;
  Figure reservedSharedBytes;
  /// A warp's registers are a multiple of this.
  Figure registerUnit;
  /// The register file is in this many parts, and a warp's registers lie in one.
  Figure registerBanks;
  Figure sharedUnitBytes;
  /// Absent also where barriers never limit the resident blocks.
  Figure barriersPerSm;

  QStringList carveoutsKibibytes;
  QString firstToolkit;
  /// Empty while the newest toolkit targets it.
  QString lastToolkit;
  /// "a" and "f".
  QStringList targetSuffixes;
  QString features;
  QString remarks;
};

/// One numeric column of the table.
struct ArchitectureFigure {
  const char* key;
  const char* label;
  Architecture::Figure Architecture::* member;
  bool isBytes = false;
};

std::span<const ArchitectureFigure> architectureFigures();

/// The table, in rising order.
const QList<Architecture>& architectures();
/// Its row, or one that is not `known`.
Architecture architectureFor(int capability);
/// The row with the driver's limits in place of the table's.
Architecture architectureOf(const DeviceInfo& gpu);
/// How many times faster FP32 is than FP64. The table comes first, since a driver has said 32 of an
/// RTX 3090, whose ratio is 64.
std::optional<qint64> singleToDoubleRatioOf(const DeviceInfo& gpu);
/// The table with the GPUs' rows put in or added. Of several GPUs, the first of a capability
/// counts.
QList<Architecture> architecturesWith(const QList<DeviceInfo>& gpus);

}  // namespace kernelpad

#pragma once

#include "core/hardware/architecture.h"

namespace kernelpad {

constexpr qint64 kWarpThreads = 32;
constexpr qint64 kMostBlockThreads = 1024;

/// What one block needs to be resident.
struct BlockNeeds {
  qint64 threads = 256;
  qint64 registersPerThread = 0;
  /// Static and dynamic together. Above 48 KiB the opt-in is taken as made.
  qint64 sharedBytes = 0;
  qint64 barriers = 0;

  bool operator==(const BlockNeeds&) const = default;
};

enum class Resource { Warps, Registers, SharedMemory, Blocks, Barriers };

struct Occupancy {
  qint64 blocksPerSm = 0;
  qint64 warpsPerSm = 0;
  /// Of the SM's warps, from 0 to 1.
  double share = 0;
  /// Each that allows no more blocks than there are.
  QList<Resource> limitedBy;
};

/// With the largest share of L1 given to shared memory, as it is by default. It is refused where a
/// figure that it rests on is unknown.
Result<Occupancy> occupancyOn(const Architecture& architecture, const BlockNeeds& needs);

/// The largest of the block sizes that make the most threads resident, which is the driver's rule.
/// Absent if no size fits, or the occupancy is unknown.
std::optional<qint64> bestBlockSize(const Architecture& architecture, BlockNeeds needs,
                                    qint64 mostThreads = kMostBlockThreads);

/// Asks a GPU's driver about a compiled kernel. Nothing is run.
struct OccupancyQuestion {
  QString deviceId;
  QByteArray image;
  QByteArray symbol;
  qint64 dynamicSharedBytes = 0;

  bool operator==(const OccupancyQuestion&) const = default;
  KERNELPAD_FIELDS(deviceId, image, symbol, dynamicSharedBytes)
};

struct DriverOccupancy {
  /// Resident blocks per SM, for blocks of 1 warp, 2 warps and so on.
  QList<qint64> blocksByWarps;
  /// 0 if no size fits.
  qint64 suggestedThreads = 0;
  qint64 registersPerThread = 0;
  qint64 staticSharedBytes = 0;

  /// It names no limit, since the driver does not.
  Occupancy at(qint64 threads, qint64 warpsPerSm) const;

  KERNELPAD_FIELDS(blocksByWarps, suggestedThreads, registersPerThread, staticSharedBytes)
};

}  // namespace kernelpad

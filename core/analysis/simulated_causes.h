#pragma once

#include "core/analysis/waste.h"

namespace kernelpad {

/// What the simulator ran of one variant.
struct SimulatedVariant {
  Profile profile;
  QList<LaunchOccupancy> launches;
  /// Of all the file's buffers, which is the most that can need to come from DRAM.
  qint64 bufferBytes = 0;
};

/// Finds causes from the simulator's counts, by what each would cost on a typical GPU. If it stands
/// in for a `gpu`, `launchesOnGpu` are the variant's there, and their sizes are judged too.
Judgement judgeSimulation(const SimulatedVariant& simulated,
                          const QList<LaunchOccupancy>& launchesOnGpu = {},
                          const DeviceInfo& gpu = {});

}  // namespace kernelpad

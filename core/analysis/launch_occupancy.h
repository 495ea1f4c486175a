#pragma once

#include "core/hardware/occupancy.h"
#include "core/model/compilation.h"

namespace kernelpad {

/// The occupancy of one launch of a compiled kernel.
struct LaunchOccupancy {
  KernelInfo kernel;
  /// Absent for a kernel whose launch is not known. `needs` then has the suggested block size.
  std::optional<LaunchInfo> launch;
  QString target;
  Architecture architecture;
  BlockNeeds needs;
  std::optional<Occupancy> occupancy;
  QString whyUnknown;
  std::optional<qint64> suggestedThreads;
  /// Set if the code is what a GPU here would run, so that its driver can be asked.
  std::optional<OccupancyQuestion> question;
  std::optional<DriverOccupancy> driver;

  std::optional<qint64> registers() const;
  /// The driver's figures replace the calculated ones.
  void take(const DriverOccupancy& answer);
};

/// Each launch, and each kernel that has none, in the order of the kernels.
QList<LaunchOccupancy> occupanciesOf(const Compilation& compilation, const DeviceInfo& device);
/// The same launch, from a compile for another target.
LaunchOccupancy onTarget(const LaunchOccupancy& launch, const Compilation& other,
                         const QString& target);

namespace phrases {

/// "67 %", or "cannot launch".
QString share(const Occupancy& occupancy);
/// "registers and shared memory"
QString limits(const Occupancy& occupancy);
/// What is resident and what limits it, or why nothing fits, in sentences.
QString occupancy(const Occupancy& occupancy, const Architecture& architecture,
                  const BlockNeeds& needs);
/// Whether a block of `best` threads would do better, in a sentence; empty if there is no best.
QString advice(const Architecture& architecture, BlockNeeds needs, std::optional<qint64> best);
/// "256 threads, 32 registers, 4.13 KiB of shared memory"
QString needs(const BlockNeeds& needs);

}  // namespace phrases
}  // namespace kernelpad

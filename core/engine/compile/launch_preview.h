#pragma once

#include "core/engine/device/device.h"
#include "core/model/compilation.h"
#include "resources/device/layout.h"

namespace kernelpad {

/// The shape of each of the program's buffers and variables, worked out in the simulator.
Attempt<QList<kernelpad_layout::Shape>> previewShapes(const Program& program,
                                                      const QByteArray& harnessPtx);

/// Runs a unit from UnitBuilder::conditions() for this many combinations, in the simulator.
Attempt<QList<bool>> evaluateConditions(const QByteArray& ptx, qsizetype combinations);

/// Works out the `launch` lines in the simulator, so that they are known before anything is run
/// and without a GPU.
class LaunchPreview {
 public:
  /// Only the program's description is used, and not its images.
  QList<LaunchInfo> launchesOf(const Program& program, const QByteArray& harnessPtx);

 private:
  QByteArray harnessPtx_;
  /// What that harness gave. Empty if it faulted, or took too long.
  QList<Launch> shapes_;
};

}  // namespace kernelpad

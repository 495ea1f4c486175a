#pragma once

#include "core/compile/compilation.h"
#include "core/run/device.h"

namespace kernelpad {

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

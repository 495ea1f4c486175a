#pragma once

#include "core/model/execution.h"

namespace kernelpad {

/// Where a GPU's time went, from the start of a program's first work there to the end of its last.
/// The three add up to that span. All are in microseconds.
struct DeviceShares {
  /// Any kernel was running.
  double kernels = 0;
  /// A copy or a fill was, and no kernel.
  double copies = 0;
  double gaps = 0;

  double span() const { return kernels + copies + gaps; }
};

/// The events are in the order of their starts. Absent if no work has a time.
std::optional<DeviceShares> sharesOf(const QList<ProgramEvent>& events);

}  // namespace kernelpad

#pragma once

#include "core/base/problem.h"
#include "core/engine/device/device.h"

namespace kernelpad {

/// Names the limit that a launch exceeds, and by what value. The driver only says "invalid
/// argument".
Attempt<void> checkLaunch(const Launch& launch, const KernelLimits& kernel,
                          const DeviceInfo& device);

}  // namespace kernelpad

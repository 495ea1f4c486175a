#pragma once

#include "core/run/device.h"
#include "core/sim/launch/plan.h"

namespace kernelpad::sim {

/// The buffers and variables that the launch's code can be seen to write, or all where it cannot be
/// followed.
std::vector<const Region*> writableRegions(const Launch& launch, const Plan& plan);

}  // namespace kernelpad::sim

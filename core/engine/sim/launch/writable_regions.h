#pragma once

#include "core/engine/device/device.h"
#include "core/engine/sim/plan/plan.h"

namespace kernelpad::sim {

/// The buffers and variables that the launch's code can be seen to write, or all where it cannot be
/// followed.
std::vector<const Region*> writableRegions(const Launch& launch, const Plan& plan);

}  // namespace kernelpad::sim

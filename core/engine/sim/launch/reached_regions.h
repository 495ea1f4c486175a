#pragma once

#include "core/engine/device/device.h"
#include "core/engine/sim/plan/plan.h"

namespace kernelpad::sim {

/// The buffers and variables that those pointers of the launch lead to, or all where its code
/// cannot be followed.
std::vector<const Region*> regionsReached(const ptx::Reached& reached, const Launch& launch,
                                          const Plan& plan);

}  // namespace kernelpad::sim

#pragma once

#include "core/engine/sim/code/instruction.h"

namespace kernelpad::sim {

/// Sets Access::use of each volatile load, atomic and wait at an mbarrier. A volatile flag that a
/// thread waits for is meant to change under it, where volatile data is not, and only the use tells
/// them apart.
/// Also sets Access::unusedParts, as the compiler loads all of a float4 for three of its members.
/// The code must be ranked, and its registers not yet compacted.
void markUses(std::vector<Instruction>& code);

}  // namespace kernelpad::sim

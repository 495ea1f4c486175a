#pragma once

#include "core/engine/sim/code/function.h"

namespace kernelpad::sim {

/// PTX names a new register for nearly every value. This lets those that live within one basic
/// block share their storage, so that a warp's registers stay in the host's cache. It also drops
/// the results of atomics that nothing reads.
void compactRegisters(Function& function);

}  // namespace kernelpad::sim

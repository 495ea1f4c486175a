#pragma once

#include "core/engine/sim/machine/addresses.h"

namespace kernelpad::sim {

/// Call it before the memory changes. Absent for an access to local memory or to parameters.
std::optional<WarpAccess> recordAccess(const Step& step, const Located& located, u32 bytes,
                                       WarpAccess::Kind kind);

}  // namespace kernelpad::sim

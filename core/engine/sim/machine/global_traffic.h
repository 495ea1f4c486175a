#pragma once

#include "core/engine/sim/machine/addresses.h"

/// Hands a warp's accesses to global memory to the launch: at once, or through the journal.
/// Both throw NeedsTurn where that cannot be done ahead.
namespace kernelpad::sim {

/// Call it before reading.
void readGlobal(const Step& step, const Located& located, u32 bytes);
void writeGlobal(const Step& step, const Located& located, const Payload& payload,
                 const Exchange& exchange = {});

}  // namespace kernelpad::sim

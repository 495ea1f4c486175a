#pragma once

#include "core/engine/sim/machine/addresses.h"

/// What follows from an access beside its values: counts, and races in shared memory.
namespace kernelpad::sim {

void countRead(const Step& step, const Located& located, u32 bytes);
void countWrite(const Step& step, const Located& located, u32 bytes);
void countAtomic(const Step& step, const Located& located);
void checkSharedRead(const Step& step, const Located& located, u32 bytes, u32 unit);
void checkSharedWrite(const Step& step, const Located& located, u32 bytes, u32 unit,
                      Mask unchanged);

}  // namespace kernelpad::sim

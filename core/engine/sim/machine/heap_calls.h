#pragma once

#include "core/engine/sim/machine/step.h"

/// A kernel's calls of malloc and free.
namespace kernelpad::sim {

void allocateFromHeap(const Step& step);
void returnToHeap(const Step& step);

}  // namespace kernelpad::sim

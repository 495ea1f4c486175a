#pragma once

#include "core/engine/sim/code/function.h"

namespace kernelpad::sim {

/// Visits the registers that an instruction reads. The instruction may be const.
void forEachRead(auto& instruction, auto visit) {
  if (instruction.guard && instruction.guard->isRegister()) visit(*instruction.guard);
  for (auto& source : instruction.sources)
    if (source.isRegister()) visit(source);
}

/// PTX names a new register for nearly every value. This lets those that live within one basic
/// block share their storage, so that a warp's registers stay in the host's cache. It also drops
/// the results of atomics that nothing reads.
void compactRegisters(Function& function);

}  // namespace kernelpad::sim

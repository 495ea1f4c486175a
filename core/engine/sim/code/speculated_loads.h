#pragma once

#include "core/engine/sim/code/function.h"

namespace kernelpad::sim {

/// A variable at a fixed address is always safe to load. So for `if (t == 0) sum += part[0]` the
/// compiler has every lane load it, and selects afterwards. The lanes that throw the value away
/// make no read in the source, and must not be blamed for a race.
///
/// This sets Instruction::gates of such loads. It may move a predicate's computation above one.
/// Edges must already count instructions, and registers must not yet be compacted.
void markSpeculatedLoads(Function& function);

}  // namespace kernelpad::sim

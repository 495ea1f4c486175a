#pragma once

#include "core/engine/debugger/replay.h"

namespace kernelpad::sim {

/// Unoptimised code has narrower and more accesses than a GPU would make, and lays out shared
/// memory otherwise. This runs the view's block in the optimised code, and gives the view that
/// code's layout, and its accesses to the same elements on the same line. Those with no match
/// become DebugOnly.
void takeOptimisedAccesses(DebugView& view, Replay& optimised);

/// The one that is furthest from the fewest sectors or wavefronts, or the first of those that are.
std::optional<WarpAccess> mostWasteful(const QList<WarpAccess>& accesses);

}  // namespace kernelpad::sim

#pragma once

#include "core/engine/execute/workspace.h"

/// The `require` lines. Each is checked on one kind of device only: a count that the simulator has
/// depends on its smaller size, so a GPU's would not be held to the same limit.
namespace kernelpad {

/// Adds to the result's `unmet` by the simulator's counts, and notes the lines that are left.
void judgeCounts(const Workspace& workspace, VariantResult& result);

/// A line whose figure is absent gives a warning, since nothing shows that it holds.
QList<Fault> unmetByCounters(const Workspace& workspace, const Counts& totals);

}  // namespace kernelpad

#pragma once

#include "core/source/sweep_space.h"

namespace kernelpad {

/// Marks the axes that set the problem's size: those of `named`, where "none" names none. If that
/// is empty, they are those that the `work` line depends on, or in a file without one, those that
/// the sizes of its inputs depend on.
Result<void> markSizes(SweepSpace& space, const QStringList& named, const Experiment& experiment,
                       const SourceFile& file);

}  // namespace kernelpad

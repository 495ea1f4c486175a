#pragma once

#include "core/source/experiment.h"
#include "core/source/source_set.h"

namespace kernelpad {

/// Gives `size`, `index` and `sm_count` their meanings, unless the file has taken the name. Calls
/// of the first two become plain C++ in the experiment's fragments. Every buffer must have its
/// dimensions by now.
void resolveBuiltInNames(Experiment& experiment, const SourceSet& sources, qint64 multiprocessors,
                         QList<Diagnostic>& diagnostics);

}  // namespace kernelpad

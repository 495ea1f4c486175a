#pragma once

#include "core/model/compilation.h"
#include "core/source/experiment.h"

namespace kernelpad {

bool hasDirectivesToEvaluate(const Experiment& experiment);

/// Gives the experiment the request's macros, assignments and target, and the second pass's flags.
Result<void> applyOverrides(Experiment& experiment, const CompileRequest& request,
                            bool linesAreSound);

}  // namespace kernelpad

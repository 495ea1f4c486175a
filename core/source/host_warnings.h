#pragma once

#include "core/source/source_set.h"

namespace kernelpad {

/// What nvcc accepts in a whole program, but will not do what its author meant.
QList<Diagnostic> warningsOnProgram(const SourceSet& set);

}  // namespace kernelpad

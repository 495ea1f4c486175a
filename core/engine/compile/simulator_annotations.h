#pragma once

#include "core/model/compilation.h"
#include "core/source/experiment.h"
#include "core/source/source_file.h"

namespace kernelpad {

/// Each gives the lines that the simulator wants at the end of the PTX.
/// What ptxas made of the kernels, from the log of their compile.
QByteArray firstPassAnnotations(const QByteArray& log, const Experiment& experiment);
/// What the file shows, or the compiler warned of, and even unoptimised code no longer does.
QByteArray secondPassAnnotations(const QList<Diagnostic>& diagnostics, const SourceFile& file);

/// Those of a build for the debugger.
QByteArray debuggerAnnotations();

}  // namespace kernelpad

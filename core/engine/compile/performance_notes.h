#pragma once

#include "core/assembly/ptx_outline.h"
#include "core/engine/cuda/nvrtc.h"
#include "core/source/source_file.h"

namespace kernelpad {

/// ptxas says only among its statistics that it had to slow some code down. This makes each such
/// note a warning, on the line to change and with its remedy.
QList<Diagnostic> performanceWarnings(const cuda::NvrtcOutput& output, const PtxOutline& outline,
                                      const SourceFile& file);

}  // namespace kernelpad

#pragma once

#include "core/compile/compilation.h"
#include "core/compile/ptx_outline.h"
#include "core/source/kernel_scanner.h"

namespace kernelpad {

/// Joins what the PTX, ptxas's log and the source each know of the kernels, in the file's order.
QList<KernelInfo> listKernels(const PtxOutline& outline, const QByteArray& log,
                              const SourceFile& file, const QList<ScannedKernel>& scanned);

}  // namespace kernelpad

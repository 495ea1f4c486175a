#pragma once

#include "core/assembly/ptx_outline.h"
#include "core/model/compilation.h"
#include "core/source/proposal.h"

namespace kernelpad {

/// Joins what the PTX, ptxas's log and the source each know of the kernels, in the file's order.
QList<KernelInfo> listKernels(const PtxOutline& outline, const QByteArray& log,
                              const SourceSet& sources);

/// Lines for the one of `kernels` that the request means. There is at least one.
Result<Proposal> proposeFor(const QList<KernelInfo>& kernels, const SourceSet& sources,
                            const CompileRequest& request);

}  // namespace kernelpad

#pragma once

#include "core/engine/cuda/scratch_folder.h"
#include "core/model/executable.h"

namespace kernelpad {

/// Reads the debug information of a program in `folder`. Code that was inlined from elsewhere gets
/// the line of `files` that called it.
Result<LineTable> readLineTable(const cuda::ScratchFolder& folder, const QString& program,
                                const QStringList& files);

}  // namespace kernelpad

#pragma once

#include "core/assembly/ptx_outline.h"
#include "core/engine/compile/translation_units.h"
#include "core/model/compilation.h"

/// Puts each message of a compile at its character in the user's file, in words that show nothing
/// of the generated code. A failure always yields at least one error.
namespace kernelpad {

QList<Diagnostic> mapKernelLog(const cuda::NvrtcOutput& output, const TranslationUnit& unit,
                               const SourceFile& file, const PtxOutline& outline);

/// Whether the compile has errors, and all of them lie in the user's own files.
bool failsOnlyInSources(const cuda::NvrtcOutput& output, const SourceSet& sources);

/// Leaves out what the user's own unit reports better. `kernelsFailed` says whether that one
/// failed.
QList<Diagnostic> mapHarnessLog(const cuda::NvrtcOutput& output, const TranslationUnit& unit,
                                const SourceFile& file, bool kernelsFailed);

}  // namespace kernelpad

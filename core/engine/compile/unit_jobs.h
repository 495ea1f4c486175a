#pragma once

#include "core/engine/compile/cached_compile.h"
#include "core/engine/compile/translation_units.h"

namespace kernelpad {

CompileJob jobOf(const cuda::Nvrtc& nvrtc, const UnitBuilder& units, const cuda::NvrtcInput& input);

/// Compiles a unit of the user's kernels, so that its log has any errors of ptxas.
cuda::NvrtcOutput compileKernels(CachedCompile& cache, CompileJob job);

}  // namespace kernelpad

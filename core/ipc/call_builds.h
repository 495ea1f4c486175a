#pragma once

#include "core/model/executable.h"

/// How the code of `call` lines gets into a compilation, and what this process remembers of that
/// code. Nothing here loads it. It is for the main thread.
namespace kernelpad::call_builds {

/// Completes the compilation as far as earlier builds allow. Gives the next one that it needs.
std::optional<BuildRequest> next(Compilation& compilation);

/// Takes what came of that request.
void take(Compilation& compilation, const Result<ProgramBuild>& built);

}  // namespace kernelpad::call_builds

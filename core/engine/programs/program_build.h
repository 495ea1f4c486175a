#pragma once

#include "core/model/executable.h"

namespace kernelpad {

/// Builds a whole program with nvcc, or finds that it has been built. It runs none of it.
ProgramBuild buildProgram(const BuildRequest& request);

}  // namespace kernelpad

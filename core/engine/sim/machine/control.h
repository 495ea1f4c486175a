#pragma once

#include "core/engine/sim/machine/step.h"

/// The instructions that move lanes to another place. Each puts the path's lanes back in the warp.
namespace kernelpad::sim {

/// The path has all the lanes that came to the branch, and the step those that take it.
void branch(const Step& step, Path path);
void callFunction(const Step& step, const Path& path);
void returnFromFunction(const Step& step);
void exitThreads(const Step& step);

}  // namespace kernelpad::sim

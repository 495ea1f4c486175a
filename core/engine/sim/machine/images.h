#pragma once

#include "core/engine/sim/machine/step.h"

namespace kernelpad::sim {

/// Fetches from a texture, asks for a size, or finds a place in a surface.
void accessImage(const Step& step);

}  // namespace kernelpad::sim

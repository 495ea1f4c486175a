#pragma once

#include "core/engine/sim/machine/step.h"

namespace kernelpad::sim {

/// Runs an Action::Inspect step.
void inspect(const Step& step);

}  // namespace kernelpad::sim

#pragma once

#include "core/engine/sim/machine/step.h"

namespace kernelpad::sim {

/// vprintf, lane by lane.
void print(const Step& step);
[[noreturn]] void failAssertion(const Step& step);

}  // namespace kernelpad::sim

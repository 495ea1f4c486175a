#pragma once

#include "core/engine/device/device.h"
#include "core/hardware/sim_info.h"

namespace kernelpad {

/// A device that interprets PTX on `threads` host threads, or with 0 on all that the process may
/// use. Its results and reports do not depend on their number.
std::unique_ptr<Device> makeSimulator(int threads = 0);

}  // namespace kernelpad

#pragma once

#include "core/run/device.h"

namespace kernelpad {

/// In kp_sim_info, which needs none of the engine.
DeviceInfo simulatorInfo();

/// A device that interprets PTX on `threads` host threads, or with 0 on all that the process may
/// use. Its results and reports do not depend on their number.
std::unique_ptr<Device> makeSimulator(int threads = 0);

}  // namespace kernelpad

#pragma once

#include "core/model/device_info.h"

namespace kernelpad {

/// In kp_sim_info, which needs none of the engine.
DeviceInfo simulatorInfo();

}  // namespace kernelpad

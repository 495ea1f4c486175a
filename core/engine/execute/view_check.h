#pragma once

#include "core/engine/device/device.h"

namespace kernelpad {

/// Refuses what no GPU allows of a texture, a surface or a tensor map, with the reason.
Attempt<void> checkView(const ViewRequest& view);

}  // namespace kernelpad

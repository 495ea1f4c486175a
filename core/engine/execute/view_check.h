#pragma once

#include "core/engine/device/device.h"
#include "core/model/result.h"

namespace kernelpad {

/// Refuses what no GPU allows of a texture, a surface or a tensor map, with the reason.
Attempt<void> checkView(const ViewRequest& view);

/// Adds a fault for each launch line that writes a buffer both through its surface and through a
/// pointer, and a note for each that may read a texture of what it writes.
void checkUseOfViews(const Workload& workload, VariantResult& result);

}  // namespace kernelpad

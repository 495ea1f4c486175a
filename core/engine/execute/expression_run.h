#pragma once

#include "core/engine/device/device.h"

namespace kernelpad {

/// Runs the harness's kernel for a `buffer`, `fill` or `expect` line. `common` names the kernel.
///
/// A GPU takes a slow one in pieces, with progress after each, so that only an element that never
/// ends meets the time limit.
Attempt<void> runExpression(Device& device, const Launch& common, layout::FillJob job,
                            const Pacing& pacing);

}  // namespace kernelpad

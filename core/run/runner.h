#pragma once

#include "core/run/device.h"
#include "core/run/result.h"

namespace kernelpad {

using RunListener = std::function<void(const RunUpdate&)>;

/// Runs, checks and times the requested variants, and tells `listener` of each step. It returns
/// early, with variants left over, if a fault leaves the device unusable.
void runExperiment(Device& device, const RunRequest& request, const RunListener& listener);

}  // namespace kernelpad

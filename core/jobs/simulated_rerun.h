#pragma once

#include "core/ipc/compile_client.h"
#include "core/jobs/device_client.h"

namespace kernelpad {

/// Runs a GPU's experiment again in the simulator, at that one's size, so that its warps can be
/// traced. It has no second pass, whose code cannot be stepped through. `done` gets the finished
/// run, and nothing is run or heard once `wanted` is false.
void rerunInSimulator(CompileClient& compiler, DeviceClient& simulator, CompileRequest source,
                      const RunSettings& settings, const std::function<bool()>& wanted,
                      const std::function<void(const Result<RunResult>&)>& done);

}  // namespace kernelpad

#pragma once

#include "core/engine/runtime/program_memory.h"
#include "core/engine/sim/plan/plan.h"

namespace kernelpad::runtime {

/// A launch with all that it can read, before it runs. `names` are those in its kernel's code. The
/// failure says why it cannot be kept.
tl::expected<CapturedLaunch, QString> captureInputs(const Launch& launch, const sim::Plan& plan,
                                                    const std::set<std::string>& names,
                                                    ProgramMemory& memory);
/// Adds what it has left in the memory that it wrote.
void captureOutputs(CapturedLaunch& captured, const std::vector<DeviceSpan>& written,
                    ProgramMemory& memory);

}  // namespace kernelpad::runtime

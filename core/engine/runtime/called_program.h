#pragma once

#include "core/engine/sim/sim_device.h"

namespace kernelpad::runtime {

/// Runs the code of `call` lines as a program, whose stand-in for the CUDA runtime works in the
/// simulator's memory. It is a SimulatedCalls::Maker.
std::unique_ptr<SimulatedCalls> makeCalledProgram(const CallSetting& setting,
                                                  sim::GlobalMemory& memory);

}  // namespace kernelpad::runtime

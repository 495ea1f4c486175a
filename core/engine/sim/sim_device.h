#pragma once

#include "core/engine/device/called_module.h"
#include "core/hardware/sim_info.h"

namespace kernelpad {

namespace sim {
class GlobalMemory;
}

/// Runs `call` lines on the simulator's own memory.
class SimulatedCalls : public CalledModule {
 public:
  using Maker =
      std::function<std::unique_ptr<SimulatedCalls>(const CallSetting&, sim::GlobalMemory&)>;
  using CalledModule::CalledModule;

  /// Gives its output and its faults.
  virtual Observation call(const Launch& call, const Pacing& pacing) = 0;
  /// After a run of a workload. The next starts the host code anew.
  virtual void endRun() = 0;
};

/// A device that interprets PTX on `threads` host threads, or with 0 on all that the process may
/// use. Its results and reports do not depend on their number.
std::unique_ptr<Device> makeSimulator(int threads = 0, SimulatedCalls::Maker makeCalls = {});

}  // namespace kernelpad

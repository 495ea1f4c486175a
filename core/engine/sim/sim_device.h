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

/// What holds back the workloads of a user who is not trusted. A step is one instruction of a warp.
struct Restraints {
  /// An address in each allocation that a launch may reach, beside its own module's variables.
  QList<DeviceAddress> reachable;
  /// For one run of a workload.
  qint64 mostSteps = 0;
  /// The simulator raises the first to what any run takes, and adds Kernelpad's own to the second.
  qint64 longestRun = 0;
  qint64 ownSteps = 0;
};

/// A simulator on one thread. It keeps the reference.
std::unique_ptr<Device> makeRestrainedSimulator(Restraints& restraints);

}  // namespace kernelpad

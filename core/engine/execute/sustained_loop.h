#pragma once

#include "core/engine/execute/timing_loop.h"

namespace kernelpad {

/// Keeps a GPU busy with one trial, which heats it as single samples do not.
struct SustainedLoop {
  /// What comes first and is not counted. Clocks take a while to answer a load, and the power that
  /// NVML reports is a mean over the last second.
  static constexpr double kLeadInMilliseconds = 1100;

  Sampler& sampler;
  /// For how long runs are counted.
  double seconds = 0;
  /// The variant has called printf.
  bool prints = false;
  /// Once it is true, no more runs are started.
  std::function<bool()> superseded;
  /// Hears of each batch. The share done is absent during the lead-in, 0 at its end, and 1 only
  /// at the very end. The figures are those so far, and have no readings of NVML's.
  std::function<void(std::optional<double> share, const std::optional<Sustained>&)> report;
  std::function<double()> milliseconds = hostMilliseconds;

  Attempt<void> run(const Trial& trial) const;
};

}  // namespace kernelpad

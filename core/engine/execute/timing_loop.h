#pragma once

#include "core/engine/device/sampler.h"

namespace kernelpad {

/// On a steady clock, from any start.
double hostMilliseconds();

/// Takes the samples of one trial.
struct TimingLoop {
  Sampler& sampler;
  /// What one run has been seen to take on the host's clock.
  double runMilliseconds = 0;
  /// Once it is true, no more samples are taken.
  std::function<bool()> superseded;
  /// Hears of each batch, with the timing so far. The warm-up has none.
  std::function<void(const std::optional<Timing>&)> report;
  std::function<double()> milliseconds = hostMilliseconds;

  /// Until the median settles, or its time is up.
  Attempt<void> runUntilSettled(const Trial& trial) const;
  /// One short batch.
  Attempt<void> runRoughly(const Trial& trial) const;
};

}  // namespace kernelpad

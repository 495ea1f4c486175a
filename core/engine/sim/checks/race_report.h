#pragma once

#include "core/engine/sim/checks/race_rules.h"
#include "core/engine/sim/plan/plan.h"

namespace kernelpad::sim {

struct GlobalRace {
  RaceCause cause = RaceCause::None;
  RacingAccess earlier;
  RacingAccess later;
  const Region* region = nullptr;
  u64 offset = 0;
  /// Of one component of the later access, for a variable whose elements' size is unknown.
  u32 unit = 0;
  /// The later stored what was there already.
  bool sameValue = false;
  bool followsAPoll = false;
};

/// The warning: both threads and lines, and the usual remedy.
Fault describeRace(const GlobalRace& race, const Plan& plan);

}  // namespace kernelpad::sim

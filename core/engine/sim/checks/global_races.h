#pragma once

#include "core/engine/sim/checks/access_history.h"
#include "core/engine/sim/checks/global_access.h"
#include "core/engine/sim/plan/plan.h"

namespace kernelpad::sim {

struct RaceSearch {
  const Plan& plan;
  /// Of the access's buffer.
  AccessHistory& history;
  /// The calling thread's own.
  std::pmr::memory_resource& arena;
  Findings& findings;
};

/// Reports the races between an access and those before it, and adds it to the history.
/// `changed` has the lanes that stored something else than was there, and `stored` what each wrote.
void findRaces(const GlobalAccess& access, Mask changed, const u8* stored,
               const RaceSearch& search);

}  // namespace kernelpad::sim

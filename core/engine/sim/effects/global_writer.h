#pragma once

#include "core/engine/sim/checks/global_access.h"
#include "core/engine/sim/plan/plan.h"

/// Changes global memory. Each function returns the lanes that changed something.
namespace kernelpad::sim {

/// What an access writes, or an atomic's operand: GlobalAccess::bytes for each of the 32 lanes.
struct Payload {
  const u8* data = nullptr;
  /// Null if all of it is defined.
  const u8* states = nullptr;
};

/// What only an atomic that is made in its turn can have.
struct Exchange {
  /// The last operand of a compare-and-swap.
  const Row* thirds = nullptr;
  /// Takes the values that it found.
  Row* previous = nullptr;
};

Mask applyStore(const GlobalAccess& access, const Payload& payload);
Mask applyUpdate(const GlobalAccess& access, const Payload& payload, const Exchange& exchange,
                 const Plan& plan, Findings& findings);

}  // namespace kernelpad::sim

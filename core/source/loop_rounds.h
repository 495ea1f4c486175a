#pragma once

#include "core/source/host_code.h"
#include "core/source/name_flow.h"

namespace kernelpad {

/// What the loops and conditions around a place in its function say of how often it is reached.
struct LoopRounds {
  /// At least so often, each time that the innermost condition holds.
  qint64 rounds = 1;
  /// No condition stands in the way.
  bool unconditional = true;
  /// What each loop counts to, whether or not it is sure to get there.
  std::vector<Tokens> bounds;
};

LoopRounds roundsAt(const HostPlace& place, const NameFlow& flow);

/// What each loop in the code counts to.
std::vector<Tokens> loopBoundsIn(Tokens code);

}  // namespace kernelpad

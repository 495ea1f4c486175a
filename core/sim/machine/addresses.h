#pragma once

#include "core/sim/machine/step.h"

namespace kernelpad::sim {

/// Where each lane's access lands, all of it within bounds and aligned.
struct Located {
  /// Generic.
  Row addresses;
  std::array<u8*, kLanes> data;
  std::array<u8*, kLanes> states;
  Mask global = 0;
  Mask shared = 0;
};

struct Reach {
  Space space = Space::Generic;
  u32 bytes = 0;
  /// Of one component, which messages count in where an array's type is unknown.
  u32 unit = 0;
  bool writes = false;
  /// Defaults to `bytes`.
  u32 alignment = 0;
};

/// Turns the step's lanes of `base` plus `offset` into host memory, or ends the launch.
/// This is the only way from a simulated address to a host's.
void locate(const Step& step, Operand base, u64 offset, const Reach& reach, Located& located);
void locate(const Step& step, const Row& bases, const Reach& reach, Located& located);

/// What lies at a generic address: "a[12]".
QString placeName(const Step& step, u64 address, u32 unit);

}  // namespace kernelpad::sim

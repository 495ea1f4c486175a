#pragma once

#include "core/engine/sim/checks/causality.h"
#include "core/engine/sim/checks/findings.h"
#include "core/engine/sim/memory/global_memory.h"

namespace kernelpad::sim {

/// What some lanes of a warp do to one buffer, within its bounds and aligned.
struct GlobalAccess {
  const Instruction* instruction = nullptr;
  const Region* region = nullptr;
  Mask lanes = 0;
  /// For one lane: 1, 2, 4, 8 or 16.
  u32 bytes = 0;
  bool writes = false;
  /// It reads the address in order to synchronise, so the writes that it finds are in its past.
  bool observes = false;
  /// Its block has read a flag or a counter, which may be meant to order it.
  bool followsAPoll = false;
  /// Its lanes are the pieces of one thread's copy.
  bool oneThread = false;
  /// For lane 0.
  AccessStamp step;
  Moment moment;
  Past past;
  Offsets offsets;

  AccessStamp stepOf(int lane) const { return step.movedBy(oneThread ? 0 : lane); }
};

}  // namespace kernelpad::sim

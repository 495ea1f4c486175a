#pragma once

#include "core/sim/checks/findings.h"
#include "core/sim/checks/ordering.h"
#include "core/sim/launch/plan.h"

namespace kernelpad::sim {

/// One warp's store or atomic to global memory, within bounds, of at most 8 bytes a lane.
struct GlobalWrite {
  const Instruction* instruction = nullptr;
  Mask lanes = 0;
  Row addresses;
  Row values;
  /// For each lane, a bit for each byte whose value is undefined.
  std::array<u8, kLanes> undefined{};

  Moment moment;
  /// For lane 0.
  AccessRecord record;
  /// Writes of this block, and of this warp, before these times are ordered with this one.
  u64 blockHorizon = 0;
  u64 warpHorizon = 0;
  /// The block has read a flag or a counter that other blocks write, and so may have waited.
  bool followsOtherBlocks = false;
};

/// Makes a launch's writes to global memory, on one host thread at a time, and checks them.
class GlobalWriter {
 public:
  explicit GlobalWriter(const Plan& plan) : plan_(&plan) {}

  /// Returns whether any byte changed. `thirds` has the last operand of a compare-and-swap, and
  /// `previous` takes the values that an atomic found.
  bool apply(const GlobalWrite& write, Findings& findings, const Row* thirds = nullptr,
             Row* previous = nullptr);

 private:
  /// The last write to each cell of a region. Cells are as wide as its narrowest write.
  struct History {
    int cellShift = 0;
    ZeroedArray<AccessRecord> records;
    /// The low bits of each writer's block index.
    ZeroedArray<u32> blocks;
  };

  History& historyOf(const Region& region, u32 bytes);
  void checkRace(const GlobalWrite& write, int lane, const Region& region, History& history,
                 Findings& findings) const;
  void reportUnwritten(const GlobalWrite& write, int lane, const Region& region,
                       Findings& findings) const;

  const Plan* plan_;
  std::map<const Region*, History> histories_;
};

}  // namespace kernelpad::sim

#pragma once

#include "core/engine/sim/code/function.h"
#include "core/engine/sim/machine/taints.h"
#include "core/engine/sim/memory/stacks.h"

namespace kernelpad::sim {

/// One call of a function, by some lanes of a warp.
struct Frame {
  const Function* function = nullptr;
  std::vector<Row> registers;
  Taints taints;
  /// Where its part of each lane's stack starts.
  u64 stackOffset = 0;

  /// These are null and zero for the kernel.
  std::shared_ptr<Frame> caller;
  const Instruction* call = nullptr;
  int depth = 0;
  /// The user's line that led here, for code that has none of its own.
  u32 site = 0;
  /// What the calls up to this one take of a GPU's stack.
  u64 gpuCallBytes = 0;

  u64 stackEnd() const { return stackOffset + function->stackBytes; }
  u32 siteOf(const Instruction& instruction) const {
    return instruction.site != 0 ? instruction.site : site;
  }
};

/// Lanes that are at the same instruction of the same frame, and run together.
struct Path {
  enum class State : u8 {
    Ready,
    /// It spins, and lets the others run until the warp's next turn.
    Yielded,
    /// At an instruction that all 32 lanes must run together.
    Converging,
    AtCollective,
    AtBarrier,
    /// At an Action::AsyncMeeting.
    AtMeeting,
  };

  std::shared_ptr<Frame> frame;
  const Instruction* next = nullptr;
  u32 rank = 0;
  Mask lanes = 0;
  State state = State::Ready;
  int barrier = 0;

  /// Some of its lanes, ready at the following instruction.
  Path onwards(Mask moving) const { return {frame, next + 1, next->rank, moving}; }
};

/// One lane's cp.async, which lands when it is waited for.
struct PendingCopy {
  u64 sharedAddress = 0;
  std::array<u8, 16> data{};
  std::array<u8, 16> states{};
  u64 globalAddress = 0;
  u32 bytes = 0;
  /// Of those, how many come from global memory.
  u32 readBytes = 0;
  u32 site = 0;
  /// How many groups the lane had committed before it.
  u64 group = 0;
};

/// A place in the code, and the lanes that were there.
struct Visit {
  const Instruction* instruction = nullptr;
  u32 site = 0;
  Mask lanes = 0;
};

struct Warp {
  std::array<Row, SpecialCount> specials{};
  /// How many groups of asynchronous copies each lane has committed.
  Row committedGroups{};
  int index = 0;
  /// The lanes that have not exited. Each is on exactly one path.
  Mask live = 0;
  std::vector<Path> paths;
  std::shared_ptr<Frame> kernelFrame;
  Stacks stacks;

  std::array<std::vector<PendingCopy>, kLanes> copies;
  bool usedCopies = false;

  /// Hashes of what atomics and volatile loads saw, in this pass of a loop and in the last.
  u64 polled = 0;
  u64 polledBefore = 0;
  bool polledThisTurn = false;
  /// Its last poll was that of grid.sync(), and it has yielded there.
  bool polledGrid = false;
  bool awaitsGrid = false;
  /// The block's step at which its turn is over.
  u64 turnEnd = 0;
  Visit lastLoop;
  /// Since the last barrier.
  Visit lastStore;
  i64 instructionsSinceBarrier = 0;

  /// Joins it to a path at the same place, if there is one.
  void add(Path path);
  /// Removes and returns the path that should run next.
  std::optional<Path> takeNext();
};

}  // namespace kernelpad::sim

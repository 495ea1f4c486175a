#pragma once

#include "core/engine/debugger/source_map.h"
#include "core/engine/sim/machine/addresses.h"
#include "core/engine/sim/machine/watcher.h"

namespace kernelpad::sim {

/// The start of a step: some lanes of a warp are about to run a line.
struct Stop {
  /// Among the warp's.
  qint64 number = 0;
  /// The block's count of instructions.
  u64 instant = 0;
  CodeLine at;
  Mask lanes = 0;
  /// Of its call; 0 in the kernel.
  int depth = 0;
  /// A call has returned, and the line goes on.
  bool resumed = false;
  /// Set by whoever sees the line come to one.
  bool barrier = false;
};

/// Cuts one warp's instructions into steps. A step starts when a lane comes to another line than
/// its last, or goes round a loop within one. So lanes that part and meet on one line take one
/// step.
class StopFinder {
 public:
  std::optional<Stop> see(const Step& step, const SourceMap::Statement& statement);

 private:
  /// A lane's latest step in one call, with the first statement of it and the last so far.
  struct Mark {
    CodeLine at;
    u32 first = 0;
    u32 last = 0;
  };

  /// By depth.
  std::vector<std::array<Mark, kLanes>> marks_;
  /// Of each lane's latest step.
  std::array<int, kLanes> depths_{};
  /// What was last seen. While only its statement rises, no lane need be looked at.
  Stop latest_;
  u32 latestStatement_ = 0;
  qint64 count_ = 0;
};

/// Thrown by a watcher that needs no more of the launch.
struct SeenEnough {};

/// Hears of the steps of the warps that it follows. In all warps it also makes a variable unset
/// each time that its scope is entered, so that no value lingers from the last pass of a loop.
class StepWatcher : public Watcher {
 public:
  explicit StepWatcher(const SourceMap& map) : map_(map) {}

  void beforeInstruction(const Step& step) final;
  void onAccess(const Step& /*step*/, const Located& /*located*/, u32 /*bytes*/,
                WarpAccess::Kind /*kind*/) override {}
  void afterInstruction(const Step& /*step*/) override {}

 protected:
  /// For one warp, it may turn from true to false but never back.
  virtual bool follows(const Step& /*step*/) const { return false; }
  virtual void onStop(const Step& /*step*/, const Stop& /*stop*/) {}
  /// After onStop(), where a step starts.
  virtual void onInstruction(const Step& /*step*/) {}

  const SourceMap& map_;

 private:
  /// Each with the index of the block that its Warp last served.
  std::map<const Warp*, std::pair<u64, StopFinder>> finders_;
};

bool isOfWarp(const Step& step, const DebugPlace& place);
bool waitsAtBarrier(const Instruction& instruction);
/// The innermost call of the user's that the step is in, with the instruction that this is at. Both
/// are null if there is none.
std::pair<const Frame*, const Instruction*> usersFrame(const SourceMap& map, const Frame* frame,
                                                       const Instruction* instruction);

/// The line that waiting lanes will go on at. 0 if they have only to return.
int nextLineOf(const SourceMap& map, const Path& path);
/// Those that have returned from the kernel wait for the others to exit, but count as gone.
Mask liveLanesOf(const SourceMap& map, const Step& step);

}  // namespace kernelpad::sim

#pragma once

#include "core/base/problem.h"
#include "core/engine/debugger/memory_image.h"
#include "core/engine/debugger/step_watcher.h"
#include "core/engine/sim/launch/grid_run.h"
#include "core/engine/sim/launch/run_ahead.h"

namespace kernelpad::sim {

/// Thrown where a question cannot be answered.
struct Unanswered {
  Problem problem;
};

/// The move leads nowhere, for the reason that the sentence gives.
[[noreturn]] inline void leadsNowhere(const QString& sentence) {
  throw Unanswered{{Problem::Cause::Usage, sentence}};
}

struct ReplayedLaunch {
  /// Its module is a SimModule.
  Launch launch;
  QString kernel;
  const SourceMap* map = nullptr;
  /// The first launch has one. Without one, memory is as the launch before leaves it.
  std::shared_ptr<const MemoryImage> before;
  /// Why it cannot be run again, or empty.
  QString refusal;
};

/// Runs any part of a series of launches again. The simulator repeats itself exactly, so this is
/// how the debugger goes back in time. Memory is kept from the start of the block that was last
/// asked for, so that a step costs one block at most.
class Replay {
 public:
  /// The memory and what the launches point to must outlive it. The limit is for each run.
  Replay(GlobalMemory& memory, std::vector<ReplayedLaunch> launches, double limitSeconds);

  qint64 size() const { return std::ssize(launches_); }
  const ReplayedLaunch& at(qint64 launch) const { return launches_[launch]; }
  double limitSeconds() const { return limitSeconds_; }
  const GlobalMemory& memory() const { return memory_; }

  // Each throws Unanswered if the launch cannot be reached. Its outcome is complete if the watcher
  // has seen enough. Memory is left as the run left it.

  /// Up to the block's end. Blocks before it may be left out.
  GridOutcome runBlock(qint64 launch, u64 block, Watcher& watcher);
  /// All blocks from `first` on, until `isDoneAt` says that none from the one given is needed.
  GridOutcome runBlocks(qint64 launch, Watcher& watcher, u64 first = 0,
                        const std::function<bool(u64 block)>& isDoneAt = {});

 private:
  struct Checkpoint {
    qint64 launch = 0;
    u64 block = 0;
    u64 turn = 0;
    /// All higher blocks come after it.
    bool inOrder = false;
    MemoryImage memory;
  };

  std::shared_ptr<const MemoryImage> startOf(qint64 launch);
  Plan planFrom(qint64 launch, const MemoryImage& memory);
  /// From the checkpoint, if that serves.
  Plan planFor(qint64 launch, u64 block, bool laterBlocksToo);
  GridOutcome run(const Plan& plan);

  GlobalMemory& memory_;
  std::vector<ReplayedLaunch> launches_;
  double limitSeconds_;
  HostThreads threads_;
  std::optional<Checkpoint> checkpoint_;
  /// Of the images of starts that were worked out here. Past a limit, only the latest is added.
  u64 keptBytes_ = 0;
  std::optional<qint64> spare_;
};

/// The fault that ended a launch which is not complete.
const Fault& endingOf(const GridOutcome& outcome);

}  // namespace kernelpad::sim

#pragma once

#include <atomic>
#include <chrono>

#include "core/engine/device/device.h"
#include "core/engine/sim/machine/cluster.h"

namespace kernelpad::sim {

/// Holds a series of launches to their time limit, and reports their progress.
class Pace {
 public:
  using Clock = std::chrono::steady_clock;

  /// With `mostSteps`, one thread must run all blocks.
  Pace(const Pacing& pacing, qsizetype launches, std::optional<i64> mostSteps = std::nullopt)
      : pacing_(&pacing), launches_(launches), mostSteps_(mostSteps) {}

  /// `atOnce` is how many blocks may be under way before the first finishes.
  void beginLaunch(u64 blocks, u64 atOnce);
  /// Any thread may call these three.
  void countBlocks(i64 change) { done_ += change; }
  /// Throws Fatal if time is up, or clearly will be. The cluster is unfinished.
  void check(const Cluster& cluster, Clock::time_point blockStart) const;
  static double secondsSince(Clock::time_point start);

  /// On the thread that asked for the launches.
  void report();
  /// Likewise, for the instructions that the cluster has run in its turn. Throws Fatal beyond the
  /// most.
  void countSteps(const Cluster& cluster, i64 steps, bool finished);
  i64 steps() const { return steps_; }

 private:
  const Pacing* pacing_;
  qsizetype launches_;
  std::optional<i64> mostSteps_;
  i64 steps_ = 0;
  qsizetype launch_ = -1;
  u64 blocks_ = 1;
  u64 atOnce_ = 1;
  std::atomic<i64> done_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point launchStart_ = start_;
  Clock::time_point lastReport_ = start_;
  double reported_ = 0;
};

}  // namespace kernelpad::sim

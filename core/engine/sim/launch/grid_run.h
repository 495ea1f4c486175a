#pragma once

#include "core/engine/sim/launch/run_ahead.h"

namespace kernelpad::sim {

struct GridOutcome {
  /// By site.
  std::vector<SiteCounts> counts;
  QByteArray output;
  QList<Fault> faults;
  /// Every block ran to its end.
  bool complete = false;
  /// Empty unless the plan notes writes.
  std::vector<DeviceSpan> written;
};

/// Runs a launch, with exactly the outcome of running its blocks one after another.
///
/// To use many threads, runs of blocks go ahead of their turn, with global memory held still and
/// their accesses kept in a journal. The journals are then applied in order, or at once where they
/// share no sector. A run that read what an earlier one wrote, or that needed an answer from an
/// atomic, is run again in its turn.
/// A block that waits for a later one is set aside until that has run.
GridOutcome runGrid(const Plan& plan, Pace& pace, HostThreads& hostThreads);

}  // namespace kernelpad::sim

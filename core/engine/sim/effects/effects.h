#pragma once

#include <QByteArray>

#include "core/engine/device/device.h"
#include "core/engine/sim/effects/journal.h"
#include "core/engine/sim/effects/site_counts.h"
#include "core/engine/sim/memory/footprint.h"

namespace kernelpad::sim {

/// Thrown by a block that runs ahead of its turn when it needs the blocks before it to be done.
struct NeedsTurn {};

/// All that a run of blocks does outside itself.
struct Effects {
  /// By site.
  std::vector<SiteCounts> counts;
  QByteArray output;
  Findings findings;

  /// The launch's. It must not change while blocks run ahead.
  GlobalState* global = nullptr;
  /// Takes the accesses while running ahead, and is null for blocks that have their turn.
  Journal* journal = nullptr;
  /// Blocks that would fill it further wait for their turn.
  size_t mostJournalBytes = 0;
  /// Kept while running ahead, and while others have run ahead of these blocks.
  Footprint footprint;
  bool keepsFootprint = false;

  bool runsAhead() const { return journal != nullptr; }
};

}  // namespace kernelpad::sim

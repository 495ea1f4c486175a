#pragma once

#include <QByteArray>

#include "core/run/device.h"
#include "core/sim/launch/global_writer.h"
#include "core/sim/memory/footprint.h"

namespace kernelpad::sim {

/// Thrown by a block that runs ahead of its turn when it needs the blocks before it to be done.
struct NeedsTurn {};

/// All that a run of blocks does outside itself.
struct Effects {
  /// By site.
  std::vector<Counts> counts;
  QByteArray output;
  Findings findings;

  /// Null while running ahead, when memory must not change and writes go to the journal.
  GlobalWriter* writer = nullptr;
  std::vector<GlobalWrite> journal;
  /// Kept while running ahead.
  Footprint read;
  /// Kept while running ahead, and while others have run ahead of these blocks.
  Footprint written;
  bool keepsWritten = false;

  bool runsAhead() const { return writer == nullptr; }
};

}  // namespace kernelpad::sim

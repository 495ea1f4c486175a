#pragma once

#include "core/analysis/roofline.h"

/// In words, how far a variant is from what its card can do, and what holds it back.
namespace kernelpad {

struct Assessment {
  QString variant;
  /// Absent if no ceiling applies.
  std::optional<Placement> placement;
  /// What bounds it and what share it reaches, or why that is unknown. Empty with no `work`.
  QString limit;
  /// Each a sentence or two.
  QStringList findings;
};

/// One for each variant that passed and has a time. `launches` are those of the run's compile.
QList<Assessment> assess(const RunResult& run, const QList<LaunchOccupancy>& launches,
                         const std::optional<Ceilings>& measured);

/// Of those that have both ceilings. It is empty if none has.
Roofline rooflineOf(const QList<Assessment>& assessments);

}  // namespace kernelpad

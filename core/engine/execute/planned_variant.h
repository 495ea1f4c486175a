#pragma once

#include "core/engine/execute/buffer_views.h"

namespace kernelpad {

/// A variant's lines, with their loops unrolled and their swaps followed.
struct PlannedVariant {
  Workload workload;
  /// At the end: for each storage, that whose memory it means; then for each view, the storage
  /// whose name it follows.
  QList<qint64> memoryOf;
  /// Why it cannot run, if it cannot.
  std::optional<Fault> refusal;
  /// Whether a line makes several launches, and how many launches come before the first swap.
  bool loops = false;
  std::optional<qint64> firstSwap;

  /// Sentences to follow a fault's message, on which launch it is in; or nothing.
  QString placeOf(qint64 launch) const;

  /// Takes the next variant's records. `common` has what all its launches share, and `calls` is
  /// the module of its calls.
  static PlannedVariant take(Plan& plan, const Program& program, const ProgramVariant& variant,
                             const BufferViews& views, const Launch& common, Module* calls);
};

}  // namespace kernelpad

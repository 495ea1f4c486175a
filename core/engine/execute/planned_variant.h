#pragma once

#include "core/engine/execute/buffer_views.h"

namespace kernelpad {

/// A variant's lines, with their loops unrolled and their swaps followed.
struct PlannedVariant {
  Workload workload;
  /// For each slot, the storage whose memory it means at the end.
  QList<qint64> memoryOf;
  /// Why it cannot run, if it cannot.
  std::optional<Fault> refusal;

  /// Takes the next variant's records. `common` has what all its launches share.
  static PlannedVariant take(Plan& plan, const Program& program, const ProgramVariant& variant,
                             const BufferViews& views, const Launch& common);
};

}  // namespace kernelpad

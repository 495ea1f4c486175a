#pragma once

#include "core/base/problem.h"
#include "core/model/counts.h"

namespace kernelpad {

/// One reason for a variant being slower than it could be.
struct Cause {
  /// One of `cause_kind`. It is in JSON and in stored runs.
  QString kind;
  /// The guilty line of the user's file, which need not be the one that waits.
  std::optional<int> line;
  /// Each is a sentence or two: what the line does, how to mend it, and the figures that show it.
  QString message;
  QString advice;
  QString evidence;
  /// An estimate of the share of the variant's time that it wastes, from 0 to 1.
  double cost = 0;
};

namespace cause_kind {
constexpr const char* kUncoalesced = "uncoalesced";
constexpr const char* kBankConflicts = "bank_conflicts";
constexpr const char* kLocalMemory = "local_memory";
constexpr const char* kAtomics = "atomics";
constexpr const char* kDivergence = "divergence";
constexpr const char* kBarrier = "barrier";
constexpr const char* kLatency = "latency";
constexpr const char* kOccupancy = "occupancy";
constexpr const char* kSmallGrid = "small_grid";
constexpr const char* kTail = "tail";
constexpr const char* kDoublePrecision = "double_precision";
constexpr const char* kConstantMemory = "constant_memory";
}  // namespace cause_kind

/// Why a variant takes as long as it does, as far as that has been found out.
struct Diagnosis {
  /// Where `metrics.simulated` is set for a GPU's run, they are of the simulator's smaller size.
  Profile metrics;
  /// What limits it, in a sentence or two. Empty until there is enough to judge by, and only then
  /// does an empty `causes` mean that nothing was found.
  QString summary;
  /// The costliest first.
  QList<Cause> causes;
  /// Sentences on what was left out, and on where the figures come from.
  QStringList notes;
  /// Why the GPU's counters could not be read.
  std::optional<Problem> refusal;
  /// Nothing more will come.
  bool finished = false;

  bool judged() const { return !summary.isEmpty(); }
  /// The summary, and the first cause with its remedy.
  QString answer() const {
    return causes.isEmpty() ? summary
                            : summary + ' ' + causes.first().message + ' ' + causes.first().advice;
  }
};

}  // namespace kernelpad

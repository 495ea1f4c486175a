#pragma once

#include "core/base/problem.h"
#include "core/model/counts.h"

/// A GPU's counters as a device worker reads them, before they are matched with source lines.
namespace kernelpad {

/// From Volta on. A warp that has ended and waits for its stores is sampled this far past its exit.
constexpr qint64 kSassInstructionBytes = 16;

/// One metric at each instruction of a function where it is not 0.
struct InstructionReadings {
  /// A key of kCounters.
  QString counter;
  QByteArray function;
  /// In bytes from the function's start. There is a value for each.
  QList<qint64> offsets;
  QList<double> values;

  KERNELPAD_FIELDS(counter, function, offsets, values)
};

struct VariantReadings {
  /// The totals of each launch, in order. Empty until they are read.
  QList<Counts> launches;
  /// Summed over all launches.
  QList<InstructionReadings> instructions;
  /// Sentences on what was left out.
  QStringList notes;
  /// Why some or all of them could not be read.
  std::optional<Problem> refusal;

  Counts total() const {
    Counts all;
    for (const Counts& launch : launches) all.add(launch);
    return all;
  }
  KERNELPAD_FIELDS(launches, instructions, notes, refusal)
};

}  // namespace kernelpad

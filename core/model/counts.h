#pragma once

#include <array>

#include "core/base/fields.h"
#include "core/model/counters.h"

namespace kernelpad {

/// The value of each metric at one place. One that was not measured is absent, which is not 0.
class Counts {
 public:
  std::optional<double>& operator[](Counter id) { return values_[static_cast<size_t>(id)]; }
  const std::optional<double>& operator[](Counter id) const {
    return values_[static_cast<size_t>(id)];
  }

  /// 0 if it is absent, so this is for deciding what is worth showing.
  qint64 count(Counter id) const { return qRound64((*this)[id].value_or(0)); }
  /// Absent if any of them is.
  std::optional<qint64> sum(std::initializer_list<Counter> ids) const;
  std::optional<qint64> globalSectors() const {
    if ((*this)[Counter::GlobalSectors]) return count(Counter::GlobalSectors);
    return sum({Counter::GlobalLoadSectors, Counter::GlobalStoreSectors});
  }
  std::optional<qint64> sharedWavefronts() const {
    if ((*this)[Counter::SharedWavefronts]) return count(Counter::SharedWavefronts);
    return sum({Counter::SharedLoadWavefronts, Counter::SharedStoreWavefronts});
  }
  /// Makes these the counts of both pieces of work together.
  void add(const Counts& other);

  // What KERNELPAD_FIELDS would declare, so that each value is sent under its metric's key.
  static const QString kFieldNames;
  auto& fields() { return values_; }
  const auto& fields() const { return values_; }

 private:
  std::array<std::optional<double>, std::size(kCounters)> values_;
};

struct InstructionCounts {
  /// The function's symbol, and the instruction's place in its SASS, in bytes.
  QString function;
  qint64 offset = 0;
  Counts counts;
  /// With its modifiers, as in "LDG.E.64".
  QString opcode;

  KERNELPAD_FIELDS(function, offset, counts, opcode)
};

struct LineCounts {
  /// In the user's file, from 1. Work done in a header counts at the line that called it.
  /// A GPU's instructions that belong to no line are under 0.
  int line = 0;
  Counts counts;
  /// Empty from the simulator, which counts by line.
  QList<InstructionCounts> instructions;

  KERNELPAD_FIELDS(line, counts, instructions)
};

/// The metrics of one variant: a table by metric, source line and instruction. Each level has
/// values of its own, since a rate is not the sum of its parts.
struct Profile {
  Counts total;
  /// In order of line.
  QList<LineCounts> lines;
  /// The simulator counted them, and no hardware did.
  bool simulated = true;

  KERNELPAD_FIELDS(total, lines, simulated)
};

}  // namespace kernelpad

#pragma once

#include "core/engine/device/counter_reader.h"

namespace kernelpad {

/// Decides which of a variant's counters there is time for, and reads them one kind at a time.
struct CounterCollection {
  /// The time that each kind may take.
  static constexpr double kBudgetSeconds = 5;

  CounterReader& reader;
  /// Of one run.
  double microseconds = 0;
  std::function<bool()> superseded;

  /// Only the totals.
  VariantReadings readTotals(const Trial& trial) const;
  /// `load` gives the same trial with its code loaded anew. `tell` hears all that has been read,
  /// each time that there is more.
  void readAll(const Trial& trial, const std::function<Attempt<Trial>()>& load,
               const std::function<void(const VariantReadings&)>& tell) const;
};

}  // namespace kernelpad

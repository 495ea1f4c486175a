#pragma once

#include "core/engine/device/sampler.h"
#include "core/model/readings.h"

namespace kernelpad {

/// Runs workloads again to read a GPU's hardware counters. What they print is dropped.
class CounterReader {
 public:
  virtual ~CounterReader() = default;

  /// Gives how many runs totals() takes, or why counters cannot be read. Call it first.
  virtual Result<qint64> open() = 0;
  /// For each launch. It gives up if `goesOn`, which is asked before each run, is false.
  virtual Result<QList<Counts>> totals(const Trial& trial, const std::function<bool()>& goesOn) = 0;
  /// One run, which is much slower than usual.
  virtual Result<QList<InstructionReadings>> instructions(const Trial& trial) = 0;
  /// One run, of about `microseconds`. Only code that `load` itself loads can be sampled. The list
  /// is empty if no warp was.
  virtual Result<QList<InstructionReadings>> stalls(const std::function<Attempt<Trial>()>& load,
                                                    double microseconds) = 0;
};

}  // namespace kernelpad

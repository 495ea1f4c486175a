#pragma once

#include <map>

#include "core/analysis/reading_history.h"

namespace kernelpad {

/// One reading of a process, or the means of several. What was not known is NaN.
struct ProcessPoint {
  TimeSpan span;
  float gpuPercent = 0;
  float cpuPercent = 0;
  float gpuBytes = 0;
  float hostBytes = 0;
  /// The processes were not read for a while before it.
  bool afterGap = false;
};

/// A process on one of the GPUs of a History.
struct ProcessOnGpu {
  ProcessKey process;
  /// The GPU's index on the process's machine.
  int gpu = 0;

  bool operator==(const ProcessOnGpu&) const = default;
  bool operator<(const ProcessOnGpu& other) const {
    return gpu != other.gpu ? gpu < other.gpu : process < other.process;
  }
};

/// The past of the processes that use the GPUs, and of the last ones that did. Its memory is
/// bounded: the older a process's readings are, the more of them share a point.
class ProcessHistory {
 public:
  struct Track {
    GpuProcess latest;
    /// In order, and never empty.
    std::vector<ProcessPoint> points;
    /// The last list of its GPU's processes did not have it.
    bool ended = false;
  };

  /// `time` never goes back.
  void add(const MachineSample& sample, qint64 time);
  /// Null if it is not known. It holds until the next add().
  const Track* find(const ProcessOnGpu& key) const;

  static constexpr size_t kMostPoints = 512;
  static constexpr size_t kMostEnded = 200;

 private:
  void forgetOldest();

  std::map<ProcessOnGpu, Track> tracks_;
};

}  // namespace kernelpad

#pragma once

#include <span>

#include "core/engine/device/device.h"
#include "core/model/result.h"

namespace kernelpad {

struct Restore {
  DeviceAddress to = 0;
  DeviceSpan from;
};

/// What one sample consists of.
struct Trial {
  /// Done first, outside the timed span.
  QList<Restore> restores;
  Workload workload;
  CacheState cache = CacheState::Cold;
  /// CUPTI is for one kernel, as it slows a sequence.
  TimingMethod method = TimingMethod::Cupti;
  /// Kernelpad's own kernels.
  Module* support = nullptr;
  /// Why `method` is events although CUPTI was asked for; else empty.
  QString whyEvents;
  /// For Timing::notes.
  QStringList notes;
  /// The variant's `launch` lines, which the Program owns.
  std::span<const ProgramLaunch> lines;

  qint64 restoredBytes() const {
    qint64 bytes = 0;
    for (const Restore& restore : restores) bytes += restore.from.bytes;
    return bytes;
  }
};

/// Times workloads on a device. What they print is dropped.
class Sampler {
 public:
  virtual ~Sampler() = default;
  /// The result has `count` samples, and names the method that really took them.
  virtual Attempt<Timing> sample(const Trial& trial, int count) = 0;
  /// Queues `count` runs with nothing between them, and gives the microseconds that all took.
  virtual Attempt<double> runBackToBack(const Workload& workload, int count) = 0;
};

}  // namespace kernelpad

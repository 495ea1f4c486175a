#pragma once

#include "core/run/device.h"
#include "core/run/result.h"

namespace kernelpad {

struct Restore {
  DeviceAddress to = 0;
  DeviceSpan from;
};

/// What one sample consists of.
struct Trial {
  /// Done first, outside the timed span.
  QList<Restore> restores;
  QList<Launch> launches;
  CacheState cache = CacheState::Cold;
  TimingMethod method = TimingMethod::Cupti;
  /// Kernelpad's own kernels.
  Module* support = nullptr;
};

/// Times launches on a device. What they print is dropped.
class Sampler {
 public:
  virtual ~Sampler() = default;
  /// The result has `count` samples, and names the method that really took them.
  virtual Attempt<Timing> sample(const Trial& trial, int count) = 0;
};

}  // namespace kernelpad

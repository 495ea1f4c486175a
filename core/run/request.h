#pragma once

#include "core/run/program.h"

namespace kernelpad {

/// What L2 holds when a timed launch starts: nothing of the kernel's, or what its last run left.
enum class CacheState { Cold, Warm };

enum class TimingMethod { Cupti, Events };

struct RunSettings {
  CacheState cache = CacheState::Cold;
  /// Events take over where CUPTI is missing or fails.
  TimingMethod method = TimingMethod::Cupti;
  quint64 seed = 0;
  /// For one run of one variant.
  double timeLimitSeconds = 10;

  KERNELPAD_FIELDS(cache, method, seed, timeLimitSeconds)
};

struct RunRequest {
  Program program;
  QString deviceId;
  RunSettings settings;
  /// The names of those to run.
  QStringList variants;
  /// In a file with no `expect`, the first variant runs in any case, to compare the others with.
  /// False once it is known to fault.
  bool compareWithFirst = true;

  KERNELPAD_FIELDS(program, deviceId, settings, variants, compareWithFirst)
};

}  // namespace kernelpad

#pragma once

#include "core/model/program.h"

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
  /// A warning fails a variant.
  bool strict = false;
  /// For how long each variant is also run back to back. 0 for not at all.
  double sustainedSeconds = 0;
  /// The user lets the file's host code run. It is never stored with a run.
  bool hostCode = false;

  /// For each step of filling and checking the buffers, which a short limit must not cut off.
  double ownLimitSeconds() const { return std::max(timeLimitSeconds, 20.0); }

  KERNELPAD_FIELDS(cache, method, seed, timeLimitSeconds, strict, sustainedSeconds, hostCode)
};

enum class RunDepth {
  /// Checked, and timed until the time settles.
  Settled,
  /// Checked, with a few samples.
  Rough,
  Checked,
  /// Launched once, with no guard bands, for a tool that watches the process.
  Launched
};

/// An earlier program that results are timed against.
struct Baseline {
  Program program;
  /// Those that were timed, the fastest first.
  QStringList variants;
  /// Whether a variant whose name is not among them is compared with the fastest, or with none.
  bool orFastest = true;

  /// False for the last try, which nobody asked to wait for: it is left out for slow kernels.
  bool pinned = true;

  static constexpr double kLongestUnaskedMilliseconds = 50;
  KERNELPAD_FIELDS(program, variants, orFastest, pinned)
};

struct RunRequest {
  Program program;
  QString deviceId;
  RunSettings settings;
  /// The names of those to run. The client takes none for all.
  QStringList variants;
  /// In a file with no `expect`, the first variant runs in any case, to compare the others with.
  /// False once it is known to fault.
  bool compareWithFirst = true;

  RunDepth depth = RunDepth::Settled;
  std::optional<Baseline> baseline;
  /// It may take over the filled buffers of the run before it, as the points of a sweep do.
  bool reusesContents = false;
  /// Tells the worker whether the buffers that it holds are this run's.
  quint64 id = 0;
  /// What the device must be called. A scheduler may hand out another model with each connection.
  QString deviceName;
  /// Whether the client follows a run in the simulator with a second pass.
  bool secondPass = true;
  /// A GPU's totals are read once all variants are timed, even if no `require` line needs them.
  bool readsTotals = false;

  bool wantsTotals() const { return readsTotals || program.requiresCounters(false); }
  KERNELPAD_FIELDS(program, deviceId, settings, variants, compareWithFirst, depth, baseline,
                   reusesContents, id, deviceName, secondPass, readsTotals)
};

}  // namespace kernelpad

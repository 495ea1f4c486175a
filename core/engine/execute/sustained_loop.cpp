#include "core/engine/execute/sustained_loop.h"

#include <cmath>
#include <numeric>

#include "core/base/units.h"

namespace kernelpad {
namespace {

/// The GPU idles for some microseconds between batches, and a newer run waits for one to end.
constexpr double kSustainedBatchMilliseconds = 100;
constexpr double kMostSustainedGrowth = 8;
/// Each run that is timed by itself takes two events.
constexpr double kMostRestoredRuns = 2048;
/// A host queues a launch in a few microseconds.
constexpr double kBriefLaunchMicroseconds = 10;

/// A kernel that changes its input may overflow or fault unless that is restored. So such runs are
/// timed one by one, with the restoring between them.
Attempt<double> microsecondsOfRuns(Sampler& sampler, Trial trial, int count) {
  if (trial.restores.isEmpty()) return sampler.runBackToBack(trial.workload, count);
  trial.cache = CacheState::Warm;
  trial.method = TimingMethod::Events;
  return sampler.sample(trial, count).map([](const Timing& timing) {
    return std::accumulate(timing.microseconds.begin(), timing.microseconds.end(), 0.0);
  });
}

QStringList sustainedNotes(const Trial& trial, double microseconds, bool prints) {
  QStringList notes;
  if (trial.cache == CacheState::Cold) notes << "L2 is not emptied between these runs.";
  const auto launches = static_cast<double>(trial.workload.kernelCount());
  if (!trial.restores.isEmpty()) {
    notes << QString(
                 "It changes its own input, so %1 is restored before each run. That is left out "
                 "of the mean, but not of the clock and the power.")
                 .arg(units::bytes(trial.restoredBytes()));
  } else if (trial.workload.hasCalls()) {
    notes << "The mean includes the host's work in each call, and waiting for the GPU after it.";
  } else if (microseconds < kBriefLaunchMicroseconds * launches) {
    notes << "Launches this short may wait for the host to queue them, and the mean includes that.";
  }
  if (prints && !trial.workload.hasCalls())
    notes << "The mean includes the cost of printf, whose output is dropped.";
  return notes;
}

}  // namespace

Attempt<void> SustainedLoop::run(const Trial& trial) const {
  const double mostRuns = trial.restores.isEmpty() ? 1e6 : kMostRestoredRuns;
  double start = milliseconds();
  bool counting = false;
  qint64 runs = 0;
  double microseconds = 0;
  for (int count = 1; !superseded();) {
    const double before = milliseconds();
    const Attempt<double> taken = microsecondsOfRuns(sampler, trial, count);
    KERNELPAD_TRY(taken);
    const double now = milliseconds();
    if (counting) {
      runs += count;
      microseconds += *taken;
      const double mean = microseconds / static_cast<double>(runs);
      const double spent = (now - start) / 1000;
      report(std::min(1.0, spent / seconds),
             Sustained{.seconds = spent,
                       .runs = runs,
                       .microseconds = mean,
                       .notes = sustainedNotes(trial, mean, prints)});
      if (spent / seconds >= 1) break;
    } else {
      counting = now - start >= kLeadInMilliseconds;
      if (counting) start = now;
      report(counting ? std::optional(0.0) : std::nullopt, std::nullopt);
    }
    const double wanted = counting
                              ? std::min(kSustainedBatchMilliseconds, start + 1000 * seconds - now)
                              : kSustainedBatchMilliseconds;
    const double growth = std::min(kMostSustainedGrowth, wanted / std::max(now - before, 1e-3));
    count = static_cast<int>(std::clamp(std::ceil(count * growth), 1.0, mostRuns));
  }
  return {};
}

}  // namespace kernelpad

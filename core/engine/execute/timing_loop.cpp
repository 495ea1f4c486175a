#include "core/engine/execute/timing_loop.h"

#include <chrono>

#include "core/engine/execute/settling.h"

namespace kernelpad {
namespace {

constexpr double kRoughMilliseconds = 6;

Attempt<Timing> takeBatch(Sampler& sampler, const Trial& trial, int count) {
  return sampler.sample(trial, count).map([&](Timing timing) {
    if (timing.fallbackReason.isEmpty()) timing.fallbackReason = trial.whyEvents;
    timing.notes = trial.notes + timing.notes;
    return timing;
  });
}

}  // namespace

double hostMilliseconds() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::milli>(now).count();
}

Attempt<void> TimingLoop::runUntilSettled(const Trial& trial) const {
  Settling settling(runMilliseconds);
  std::optional<TimingMethod> method;
  while (const int count = superseded() ? 0 : settling.nextBatch()) {
    const double start = milliseconds();
    Attempt<Timing> timing = takeBatch(sampler, trial, count);
    KERNELPAD_TRY(timing);
    // Samples of two methods do not mix.
    if (method && method != timing->method) settling = Settling(runMilliseconds);
    method = timing->method;
    settling.add(timing->microseconds, milliseconds() - start);
    timing->microseconds = settling.samples();
    timing->settled = settling.settled();
    timing->finished = settling.nextBatch() == 0;
    report(settling.samples().isEmpty() ? std::nullopt : std::optional(*timing));
  }
  return {};
}

Attempt<void> TimingLoop::runRoughly(const Trial& trial) const {
  const double fewest = runMilliseconds > kRoughMilliseconds ? 1 : 3;
  const auto count =
      static_cast<int>(std::clamp(kRoughMilliseconds / runMilliseconds, fewest, 9.0));
  // The first sample finds L2 as the checks left it.
  const int warmUp = trial.cache == CacheState::Warm ? 1 : 0;
  Attempt<Timing> timing = takeBatch(sampler, trial, warmUp + count);
  KERNELPAD_TRY(timing);
  timing->microseconds.remove(0, warmUp);
  timing->finished = true;
  report(*timing);
  return {};
}

}  // namespace kernelpad

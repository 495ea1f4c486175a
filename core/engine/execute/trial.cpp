#include "core/engine/execute/trial.h"

#include "core/base/units.h"
#include "core/engine/execute/restores.h"

namespace kernelpad {
namespace {

constexpr double kTurnMilliseconds = 2;
constexpr double kMostSamplesInTurn = 32;
/// Restoring up to this share of L2 leaves the rest of it as it was.
constexpr double kHarmlessShareOfL2 = 1.0 / 3;

/// The sides share buffers, so each turn starts by putting its own contents there.
Attempt<QList<double>> takeTurn(const ComparedSide& side, int count) {
  KERNELPAD_TRY(side.workspace.reset(false));
  // The first sample finds the caches as the other side left them.
  const int warmUp = count > 1 || side.trial.cache == CacheState::Warm ? 1 : 0;
  return side.workspace.device()
      .sampler()
      ->sample(side.trial, warmUp + count)
      .map([&](const Timing& timing) { return timing.microseconds.sliced(warmUp); });
}

}  // namespace

Attempt<Trial> trialOf(Workspace& workspace, qsizetype variant, const RunSettings& settings) {
  const Attempt<QList<Restore>> restores = restoresFor(workspace, variant, settings.cache);
  KERNELPAD_TRY(restores);
  Trial trial{*restores, workspace.workloadOf(variant), settings.cache, settings.method,
              &workspace.support()};
  trial.lines = workspace.program().variants[variant].launches;
  const qsizetype kernels = trial.workload.kernelCount();
  if (trial.workload.graph) {
    if (std::exchange(trial.method, TimingMethod::Events) == TimingMethod::Cupti)
      trial.whyEvents = "CUPTI slows a graph";
    trial.notes << "The time is that of one CUDA graph of " + units::counted(kernels, "kernel") +
                       '.';
  } else if (kernels > 1 && !trial.workload.hasCalls()) {
    if (std::exchange(trial.method, TimingMethod::Events) == TimingMethod::Cupti)
      trial.whyEvents = "CUPTI slows a sequence of launches";
    trial.notes << QString("The time spans %1 launches, with the gaps between them.")
                       .arg(units::count(kernels));
  }
  const auto l2Bytes = static_cast<double>(workspace.device().info().l2Bytes.value_or(0));
  if (trial.cache == CacheState::Warm &&
      static_cast<double>(trial.restoredBytes()) > kHarmlessShareOfL2 * l2Bytes) {
    trial.notes << QString(
                       "Each run needs %1 restored first, so L2 may not hold what the last run "
                       "left.")
                       .arg(units::bytes(trial.restoredBytes()));
  }
  return trial;
}

Attempt<Comparison> timeInTurn(ComparedSide own, ComparedSide baseline,
                               const std::function<bool()>& goesOn) {
  // The difference between the methods would pass for a change.
  if (own.trial.method != baseline.trial.method)
    own.trial.method = baseline.trial.method = TimingMethod::Events;
  PairedRounds rounds;
  QElapsedTimer timer;
  timer.start();
  int count = 1;
  for (int round = 0; rounds.wantsMore(millisecondsOn(timer)); ++round) {
    std::array<QList<double>, 2> samples;
    // Each goes first in every other round.
    for (const int side : {round % 2, 1 - round % 2}) {
      const Attempt<QList<double>> taken = takeTurn(side == 0 ? own : baseline, count);
      KERNELPAD_TRY(taken);
      samples[side] = *taken;
      if (!goesOn()) return fault(Fault::Kind::Other, "A newer run took its place.");
    }
    const double milliseconds = std::max(samples[0].last(), samples[1].last()) / 1000;
    const bool warmUp = round == 0 && milliseconds < 100;
    if (!warmUp) rounds.add(samples[0], samples[1]);
    if (round == 0)
      count =
          static_cast<int>(std::clamp(kTurnMilliseconds / milliseconds, 1.0, kMostSamplesInTurn));
  }
  Comparison comparison = rounds.outcome();
  comparison.sameSizes = std::ranges::equal(own.workspace.buffers(), baseline.workspace.buffers(),
                                            {}, &Buffer::count, &Buffer::count);
  return comparison;
}

}  // namespace kernelpad

#include "core/run/trial.h"

namespace kernelpad {
namespace {

constexpr double kTurnMilliseconds = 2;
constexpr double kMostSamplesInTurn = 32;

/// The sides share buffers, so each turn starts by putting its own contents there.
Attempt<QList<double>> takeTurn(const Contender& side, int count) {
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
  Trial trial{workspace.variableRestores(), workspace.launchesOf(variant), settings.cache,
              settings.method, &workspace.support()};
  BufferSearch search(workspace);
  for (const Buffer& buffer : workspace.buffers()) {
    if (!buffer.initial) continue;
    const Attempt<bool> changed = search.changed(buffer);
    KERNELPAD_TRY(changed);
    if (*changed) trial.restores.append({buffer.live->span().address, buffer.initial->span()});
  }
  return trial;
}

Attempt<Comparison> timeInTurn(const Contender& own, const Contender& baseline,
                               const std::function<bool()>& goesOn) {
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

#include "core/engine/execute/expression_run.h"

#include <QElapsedTimer>

#include "core/engine/device/own_launch.h"

namespace kernelpad {

Attempt<void> runExpression(Device& device, const Launch& common, layout::FillJob job,
                            const Pacing& pacing) {
  const qint64 count = job.count;
  Launch launch = common;
  const Launch sized = ownLaunch(device.info(), *common.module, common.symbol, count);
  launch.grid = sized.grid;
  launch.block = sized.block;
  if (device.info().simulated) {
    // The limit is there for an expression that never ends, and a large buffer is no such thing.
    constexpr double kSecondsForAnElement = 0.25e-6;
    launch.arguments = argumentsOf(job);
    return device.execute(
        launch,
        {pacing.progress, pacing.limitSeconds + kSecondsForAnElement * static_cast<double>(count)});
  }
  constexpr double kSecondsForAPiece = 0.25;
  // Later elements may cost more than the first, as those of a triangular matrix do.
  constexpr double kMostGrowth = 64;
  const qint64 threads = launch.grid.x * launch.block.x;
  for (qint64 turns = 1; job.first < count; job.first = job.count) {
    job.count = std::min(count, job.first + turns * threads);
    launch.arguments = argumentsOf(job);
    QElapsedTimer timer;
    timer.start();
    KERNELPAD_TRY(device.execute(launch, pacing));
    const double seconds = static_cast<double>(timer.nsecsElapsed()) / 1e9;
    if (seconds > kSecondsForAPiece / 4 && pacing.progress)
      pacing.progress(static_cast<double>(job.count) / static_cast<double>(count));
    turns = 1 + static_cast<qint64>(static_cast<double>(turns) *
                                    std::min(kMostGrowth, kSecondsForAPiece / seconds));
  }
  return {};
}

}  // namespace kernelpad

#include "core/engine/sim/launch/pace.h"

#include "core/base/units.h"
#include "core/engine/sim/machine/interpreter.h"

namespace kernelpad::sim {
namespace {

constexpr double kSecondsBetweenReports = 0.25;

}  // namespace

double Pace::secondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

void Pace::beginLaunch(u64 blocks, u64 atOnce) {
  ++launch_;
  blocks_ = blocks;
  atOnce_ = atOnce;
  done_ = 0;
  launchStart_ = Clock::now();
}

void Pace::check(const Cluster& cluster, Clock::time_point blockStart) const {
  const double limit = pacing_->limitSeconds;
  const double spent = secondsSince(start_);
  if (spent < std::min(limit / 4, 0.5)) return;
  const double here = secondsSince(launchStart_);
  const double inBlock = secondsSince(blockStart);
  const auto done = static_cast<double>(done_.load());
  const auto blocks = static_cast<double>(blocks_);

  // One block that takes much of the time says nothing of the others, unless none has finished.
  if (inBlock > here / 4 && inBlock > limit / 20) {
    const bool hopeless =
        done == 0 && here > limit / 4 &&
        here * blocks / static_cast<double>(atOnce_) > 2 * pacing_->clearlyOver * limit;
    if (spent <= limit && !hopeless) return;
    Fault fault =
        loopFault(cluster.busiest(), "is still in",
                  " after " + units::seconds(inBlock) +
                      ". It may never end, or the work may be too large for the simulator.");
    fault.tooLarge = true;
    throw Fatal{fault};
  }
  const double estimate = spent - here + here * blocks / std::max(done, 1.0);
  const bool measured = done > 0 && here >= std::min(limit / 4, 0.5);
  if (spent <= limit && (!measured || estimate <= pacing_->clearlyOver * limit)) return;
  throw Fatal{
      {.message = QString("The launch is too large for the simulator: it would take about %1, and "
                          "the limit is %2. It ran %3 of %4.")
                      .arg(units::seconds(std::max(estimate, spent)), units::seconds(limit),
                           units::count(done_), units::counted(static_cast<i64>(blocks_), "block")),
       .timeout = true,
       .tooLarge = true}};
}

void Pace::countSteps(const Cluster& cluster, i64 steps, bool finished) {
  steps_ += steps;
  if (!mostSteps_ || steps_ <= *mostSteps_) return;
  const QString most = units::count(*mostSteps_) + " instructions";
  const bool inOneBlock = !finished && std::cmp_greater(cluster.busiest().steps, *mostSteps_ / 4);
  Fault fault{
      .message = "The kernels were stopped after " + most + ", which is all that is allowed.",
      .timeout = true};
  if (inOneBlock)
    fault = loopFault(cluster.busiest(), "is still in",
                      " after the " + most + " that are allowed. It may never end.");
  fault.tooLarge = true;
  throw Fatal{fault};
}

void Pace::report() {
  if (!pacing_->progress || secondsSince(lastReport_) < kSecondsBetweenReports) return;
  lastReport_ = Clock::now();
  const double share = static_cast<double>(done_.load()) / static_cast<double>(blocks_);
  reported_ =
      std::max(reported_, (static_cast<double>(launch_) + share) / static_cast<double>(launches_));
  pacing_->progress(reported_);
}

}  // namespace kernelpad::sim

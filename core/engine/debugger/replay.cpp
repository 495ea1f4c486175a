#include "core/engine/debugger/replay.h"

#include <QThread>

#include "core/engine/sim/plan/block_order.h"
#include "core/engine/sim/sim_module.h"

namespace kernelpad::sim {

const Fault& endingOf(const GridOutcome& outcome) {
  return outcome.faults[std::ranges::count(outcome.faults, false, &Fault::warning) - 1];
}

Replay::Replay(GlobalMemory& memory, std::vector<ReplayedLaunch> launches, double limitSeconds)
    : memory_(memory),
      launches_(std::move(launches)),
      limitSeconds_(limitSeconds),
      threads_(std::max(1, QThread::idealThreadCount())) {}

GridOutcome Replay::run(const Plan& plan) try {
  // Only a part of the launch may be needed, so no estimate for the whole may end it.
  const Pacing pacing{.limitSeconds = limitSeconds_, .clearlyOver = 1e9};
  Pace pace(pacing, 1);
  return runGrid(plan, pace, threads_);
} catch (const SeenEnough&) {
  return {.complete = true};
}

Plan Replay::planFrom(qint64 launch, const MemoryImage& memory) {
  const ReplayedLaunch& replayed = launches_[launch];
  if (!replayed.refusal.isEmpty()) throw Unanswered{{Problem::Cause::UserCode, replayed.refusal}};
  memory.restore(memory_);
  Attempt<Plan> plan = static_cast<SimModule*>(replayed.launch.module)->plan(replayed.launch, true);
  if (!plan) throw Unanswered{{Problem::Cause::UserCode, plan.error().message}};
  return std::move(*plan);
}

std::shared_ptr<const MemoryImage> Replay::startOf(qint64 launch) {
  constexpr u64 kMostKeptBytes = u64{512} << 20;
  qint64 known = launch;
  while (!launches_[known].before) --known;
  std::shared_ptr<const MemoryImage> image = launches_[known].before;
  const auto start = Pace::Clock::now();
  for (; known < launch; ++known) {
    const GridOutcome outcome = run(planFrom(known, *image));
    if (!outcome.complete)
      leadsNowhere(
          QString("Launch %1 never starts. %2").arg(launch + 1).arg(endingOf(outcome).message));
    image = std::make_shared<MemoryImage>(memory_, image.get());
    launches_[known + 1].before = image;
    keptBytes_ += image->ownBytes();
    if (keptBytes_ > kMostKeptBytes) {
      if (spare_) launches_[*spare_].before.reset();
      spare_ = known + 1;
    }
    if (Pace::secondsSince(start) > limitSeconds_ && known + 1 < launch)
      leadsNowhere(
          QString("The time was up at launch %1. Ask again to go on from there.").arg(known + 2));
  }
  return image;
}

Plan Replay::planFor(qint64 launch, u64 block, bool laterBlocksToo) {
  const bool serves = checkpoint_ && checkpoint_->launch == launch &&
                      (checkpoint_->inOrder ? block >= checkpoint_->block
                                            : block == checkpoint_->block && !laterBlocksToo);
  if (!serves) return planFrom(launch, *startOf(launch));
  Plan plan = planFrom(launch, checkpoint_->memory);
  plan.firstTurn = checkpoint_->turn;
  return plan;
}

GridOutcome Replay::runBlock(qint64 launch, u64 block, Watcher& watcher) {
  Plan plan = planFor(launch, block, false);
  const BlockOrder order(plan);
  const auto hasBlock = [&](u64 turn) {
    for (u32 rank = 0; rank < plan.blocksTogether(); ++rank)
      if (plan.blockOf(order.blockAt(turn), rank) == block) return true;
    return false;
  };
  u64 own = plan.firstTurn;
  while (own < plan.clusterCount() && !hasBlock(own)) ++own;
  plan.watcher = &watcher;
  plan.endsAt = [&](u64 turn) {
    // A new plan has a new count for grid.sync(), and takes back what the heap has freed.
    if (turn == own && turn != plan.firstTurn && !plan.workspace && plan.heap == nullptr)
      checkpoint_ = {launch, block, turn, plan.seed == 0 && plan.blocksTogether() == 1,
                     MemoryImage(memory_, launches_[launch].before.get())};
    return turn > own;
  };
  return run(plan);
}

GridOutcome Replay::runBlocks(qint64 launch, Watcher& watcher, u64 first,
                              const std::function<bool(u64 block)>& isDoneAt) {
  Plan plan = planFor(launch, first, true);
  const BlockOrder order(plan);
  plan.watcher = &watcher;
  if (isDoneAt)
    plan.endsAt = [&](u64 turn) { return isDoneAt(plan.blockOf(order.firstUnstartedAt(turn), 0)); };
  return run(plan);
}

}  // namespace kernelpad::sim

#include "core/engine/sim/launch/grid_run.h"

#include <algorithm>

#include "core/engine/sim/machine/interpreter.h"

namespace kernelpad::sim {
namespace {

u64 stepsOf(const Cluster& cluster) {
  u64 steps = 0;
  for (const Block& block : cluster.blocks) steps += block.steps;
  return steps;
}

class GridRun {
 public:
  GridRun(const Plan& plan, Pace& pace, HostThreads& hostThreads)
      : plan_(&plan),
        pace_(&pace),
        order_(plan),
        threads_(plan.watcher != nullptr || plan.workspace ? 1 : hostThreads.pool.size()),
        ahead_(plan, order_, pace, hostThreads, total_) {
    total_.counts.resize(plan.program->symbols().siteCount());
    pace.beginLaunch(plan.blockCount(),
                     plan.workspace ? plan.blockCount() : u64{plan.blocksTogether()} * threads_);
  }

  GridOutcome run() {
    std::optional<Fault> fatal;
    try {
      runAll();
    } catch (const Fatal& caught) {
      fatal = caught.fault;
      if (caught.explainsAll) total_.findings = {};
    } catch (const std::bad_alloc&) {
      fatal = machineFault("This machine has too little free memory for the simulator.").value();
    }
    QList<Fault> faults = total_.findings.sorted();
    if (fatal) faults.insert(std::ranges::count(faults, false, &Fault::warning), *fatal);
    return {std::move(total_.counts), std::move(total_.output), std::move(faults), !fatal,
            global_ ? global_->written() : std::vector<DeviceSpan>()};
  }

 private:
  void runAll() {
    const u64 count = plan_->clusterCount();
    total_.global = &global_.emplace(*plan_, threads_);
    u64 inTurnAfterFailure = u64{4} * threads_;
    while (next_ < count) {
      // A block that waits may need those after it.
      if (plan_->endsAt && waiting_.empty() && plan_->endsAt(next_)) return;
      if (threads_ == 1 || count - next_ == 1) {
        runInTurn(next_++);
      } else if (!runBatch()) {
        // These blocks depend on each other, so try again ever more rarely.
        for (const u64 end = std::min(count, next_ + inTurnAfterFailure); next_ < end;)
          runInTurn(next_++);
        inTurnAfterFailure *= 2;
      }
    }
    while (!waiting_.empty()) resumeWaiting();
  }

  BlockStatus advance(Cluster& cluster) {
    const auto start = Pace::Clock::now();
    BlockStatus status = BlockStatus::Running;
    while (status == BlockStatus::Running) {
      pace_->check(cluster, start);
      pace_->report();
      const u64 before = stepsOf(cluster);
      status = runRound(cluster);
      pace_->countSteps(cluster, static_cast<i64>(stepsOf(cluster) - before),
                        status == BlockStatus::Finished);
    }
    if (status == BlockStatus::Finished) pace_->countBlocks(plan_->blocksTogether());
    if (status == BlockStatus::Stuck && !cluster.polledGlobal())
      throw Fatal{stuckFault(cluster, true)};
    return status;
  }

  void runInTurn(u64 turn) {
    if (!cluster_) cluster_ = std::make_unique<Cluster>(*plan_);
    cluster_->start(order_.blockAt(turn), total_);
    if (advance(*cluster_) == BlockStatus::Finished) return;
    // Blocks mostly wait for those before them, so in this order one pass lets all go on.
    const auto place = std::ranges::upper_bound(waiting_, cluster_->index, {}, &Cluster::index);
    waiting_.insert(place, std::move(cluster_));
    const size_t warps = plan_->warpCount() * plan_->blocksTogether();
    while (!plan_->workspace && waiting_.size() * warps >= kMostWaitingWarps) resumeWaiting();
  }

  void resumeWaiting() {
    const auto start = waitStart_.value_or(Pace::Clock::now());
    bool hopeless = true;
    for (std::unique_ptr<Cluster>& cluster : waiting_) {
      for (Block& block : cluster->blocks) block.changedGlobal = false;
      pace_->check(*cluster, start);
      const BlockStatus status = advance(*cluster);
      hopeless = hopeless && status == BlockStatus::Stuck && !cluster->changedGlobal();
      if (status == BlockStatus::Finished) cluster.reset();
    }
    waitStart_ = std::erase(waiting_, nullptr) == 0 ? std::optional(start) : std::nullopt;
    if (hopeless) throw Fatal{stuckFault(*waiting_.front(), next_ == plan_->clusterCount())};
  }

  /// Returns whether most of the work could be done ahead.
  bool runBatch() {
    const size_t followed = global_->followedCount();
    const std::span<Task> tasks = ahead_.runBatch(next_);
    size_t kept = 0;
    total_.keepsFootprint = true;
    for (Task& task : tasks) {
      if (task.timeout) throw Fatal{*task.timeout};
      // Its footprint lacks the reads of a buffer that has turned out to be written since.
      if (task.stands || (task.isComplete() && global_->followedCount() == followed &&
                          !total_.footprint.add(task.effects.footprint).stale)) {
        keep(task);
        ++kept;
        continue;
      }
      pace_->countBlocks(-static_cast<i64>(task.finished * plan_->blocksTogether()));
      while (next_ < task.end) runInTurn(next_++);
    }
    total_.keepsFootprint = false;
    total_.footprint.clear();
    return 2 * kept > tasks.size();
  }

  void keep(Task& task) {
    Effects& effects = task.effects;
    total_.findings.absorb(effects.findings);
    effects.journal->commit(*global_, {total_.findings});
    if (total_.output.size() <= kMostOutputBytes) total_.output += effects.output;
    for (size_t site = 0; site < effects.counts.size(); ++site)
      total_.counts[site] += effects.counts[site];
    next_ = task.end;
  }

  const Plan* plan_;
  Pace* pace_;
  BlockOrder order_;
  int threads_;
  std::optional<GlobalState> global_;
  Effects total_;
  RunAhead ahead_;
  /// The first turn that no block has had.
  u64 next_ = plan_->firstTurn;
  /// Used again for each block that runs in its turn.
  std::unique_ptr<Cluster> cluster_;
  /// In order of index.
  std::vector<std::unique_ptr<Cluster>> waiting_;
  /// Since when no waiting block has finished.
  std::optional<Pace::Clock::time_point> waitStart_;
};

}  // namespace

GridOutcome runGrid(const Plan& plan, Pace& pace, HostThreads& hostThreads) {
  return GridRun(plan, pace, hostThreads).run();
}

}  // namespace kernelpad::sim

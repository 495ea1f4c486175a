#include "core/sim/launch/grid_run.h"

#include <algorithm>
#include <thread>

#include "core/sim/machine/interpreter.h"

namespace kernelpad::sim {
namespace {

/// Long enough to hide the cost of starting threads, and short enough to keep journals in cache.
constexpr double kSecondsPerTask = 0.002;
constexpr size_t kTasksPerThread = 4;
/// About as many as a large GPU holds at once.
constexpr size_t kMostWaitingWarps = 8192;

/// Consecutive blocks that one thread runs ahead of their turn.
struct Task {
  u64 first = 0;
  u64 end = 0;
  u64 finished = 0;
  /// It ran out of time, which running it again would not mend.
  std::optional<Fault> timeout;
  Effects effects;
};

class GridRun {
 public:
  GridRun(const Plan& plan, Pace& pace, int threads)
      : plan_(&plan), pace_(&pace), writer_(plan), workers_(threads) {
    total_.counts.resize(plan.program->symbols().siteCount());
    total_.writer = &writer_;
  }

  GridOutcome run() {
    std::optional<Fault> fatal;
    try {
      runAll();
    } catch (const Fatal& caught) {
      fatal = caught.fault;
    } catch (const std::bad_alloc&) {
      fatal = Fault{Fault::Kind::Other, "The simulator ran out of memory."};
    }
    QList<Fault> faults = total_.findings.sorted();
    if (fatal) faults.insert(std::ranges::count(faults, false, &Fault::warning), *fatal);
    return {std::move(total_.counts), std::move(total_.output), std::move(faults), !fatal};
  }

 private:
  void runAll() {
    const u64 count = plan_->blockCount();
    u64 inTurnAfterFailure = workers_.size() * kTasksPerThread;
    while (next_ < count) {
      // A block that waits may need those after it.
      if (plan_->watcher != nullptr && waiting_.empty() && plan_->watcher->isDoneAt(next_)) return;
      if (workers_.size() == 1 || count - next_ == 1) {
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

  BlockStatus advance(Block& block) {
    const auto start = Pace::Clock::now();
    BlockStatus status = BlockStatus::Running;
    while (status == BlockStatus::Running) {
      pace_->check(block, start);
      pace_->report();
      status = runRound(block);
    }
    if (status == BlockStatus::Finished) pace_->countBlocks(1);
    if (status == BlockStatus::Stuck && !block.polledGlobal)
      throw Fatal{loopFault(block, "never leaves",
                            ": it comes round to exactly the same state again and again.")};
    return status;
  }

  void runInTurn(u64 index) {
    std::unique_ptr<Block>& block = workers_.front();
    if (!block) block = std::make_unique<Block>(*plan_);
    block->start(index, total_);
    if (advance(*block) == BlockStatus::Finished) return;
    waiting_.push_back(std::move(block));
    while (!waiting_.empty() &&
           waiting_.size() * waiting_.front()->warps.size() >= kMostWaitingWarps)
      resumeWaiting();
  }

  void resumeWaiting() {
    const auto start = waitStart_.value_or(Pace::Clock::now());
    bool hopeless = true;
    for (std::unique_ptr<Block>& block : waiting_) {
      block->changedGlobal = false;
      pace_->check(*block, start);
      const BlockStatus status = advance(*block);
      hopeless = hopeless && status == BlockStatus::Stuck && !block->changedGlobal;
      if (status == BlockStatus::Finished) block.reset();
    }
    waitStart_ = std::erase(waiting_, nullptr) == 0 ? std::optional(start) : std::nullopt;
    if (!hopeless) return;
    throw Fatal{loopFault(*waiting_.front(), "never leaves",
                          next_ == plan_->blockCount()
                              ? ": it waits for a value that no thread will write."
                              : ": it waits for blocks that cannot start until it ends, as a GPU "
                                "holds only so many at once.")};
  }

  /// Returns whether most of the work could be done ahead.
  bool runBatch() {
    const u64 left = plan_->blockCount() - next_;
    tasks_.resize(std::min<u64>(workers_.size() * kTasksPerThread, left));
    const u64 each = std::min(blocksPerTask_, left / tasks_.size());
    for (size_t index = 0; index < tasks_.size(); ++index)
      prepare(tasks_[index], next_ + index * each, each);

    const auto start = Pace::Clock::now();
    nextTask_ = 0;
    firstFailure_ = tasks_.size();
    {
      std::vector<std::jthread> helpers;
      for (size_t worker = 1; worker < std::min(workers_.size(), tasks_.size()); ++worker)
        helpers.emplace_back([this, worker] { work(worker); });
      work(0);
    }
    const double scale = kSecondsPerTask * kTasksPerThread / Pace::secondsSince(start);
    blocksPerTask_ =
        std::max<u64>(1, static_cast<u64>(static_cast<double>(each) * std::min(scale, 8.0)));

    size_t kept = 0;
    total_.keepsWritten = true;
    for (Task& task : tasks_) kept += commit(task) ? 1 : 0;
    total_.keepsWritten = false;
    total_.written.clear();
    return 2 * kept > tasks_.size();
  }

  void prepare(Task& task, u64 first, u64 count) const {
    // The journal keeps its memory from batch to batch.
    std::vector<GlobalWrite> journal = std::move(task.effects.journal);
    journal.clear();
    task = {.first = first,
            .end = first + count,
            .effects = {.journal = std::move(journal), .keepsWritten = true}};
    task.effects.counts.resize(total_.counts.size());
  }

  void work(size_t worker) {
    for (size_t index = nextTask_++; index < firstFailure_; index = nextTask_++) {
      try {
        if (runAhead(worker, index)) continue;
      } catch (const Fatal& fatal) {
        if (fatal.fault.timeout) tasks_[index].timeout = fatal.fault;
      } catch (...) {
        // Whatever stopped it will stop it again in its turn, or was due to running ahead.
        tasks_[index].timeout.reset();
      }
      size_t known = firstFailure_;
      while (index < known && !firstFailure_.compare_exchange_weak(known, index)) {
      }
    }
  }

  bool runAhead(size_t worker, size_t index) {
    Task& task = tasks_[index];
    std::unique_ptr<Block>& block = workers_[worker];
    if (!block) block = std::make_unique<Block>(*plan_);
    for (; task.first + task.finished < task.end; ++task.finished) {
      block->start(task.first + task.finished, task.effects);
      const auto start = Pace::Clock::now();
      for (BlockStatus status = BlockStatus::Running; status != BlockStatus::Finished;
           status = runRound(*block)) {
        if (status != BlockStatus::Running || index > firstFailure_) return false;
        pace_->check(*block, start);
        if (worker == 0) pace_->report();
      }
      pace_->countBlocks(1);
    }
    return true;
  }

  /// Returns whether the task's work could be kept.
  bool commit(Task& task) {
    Effects& effects = task.effects;
    if (task.timeout) throw Fatal{*task.timeout};
    if (task.first + task.finished < task.end || total_.written.touches(effects.read)) {
      pace_->countBlocks(-static_cast<i64>(task.finished));
      while (next_ < task.end) runInTurn(next_++);
      return false;
    }
    for (const GlobalWrite& write : effects.journal) writer_.apply(write, total_.findings);
    total_.written.add(effects.written);
    total_.findings.absorb(effects.findings);
    if (total_.output.size() <= kMostOutputBytes) total_.output += effects.output;
    for (size_t site = 0; site < effects.counts.size(); ++site)
      total_.counts[site] += effects.counts[site];
    next_ = task.end;
    return true;
  }

  const Plan* plan_;
  Pace* pace_;
  GlobalWriter writer_;
  Effects total_;
  /// The first block that has not had its turn.
  u64 next_ = 0;
  /// Each thread's block, which it reuses. The first is the calling thread's.
  std::vector<std::unique_ptr<Block>> workers_;
  std::vector<std::unique_ptr<Block>> waiting_;
  /// Since when no waiting block has finished.
  std::optional<Pace::Clock::time_point> waitStart_;

  std::vector<Task> tasks_;
  u64 blocksPerTask_ = 1;
  std::atomic<size_t> nextTask_ = 0;
  std::atomic<size_t> firstFailure_ = 0;
};

}  // namespace

GridOutcome runGrid(const Plan& plan, Pace& pace, int threads) {
  pace.beginLaunch(plan.blockCount(), threads);
  return GridRun(plan, pace, threads).run();
}

}  // namespace kernelpad::sim

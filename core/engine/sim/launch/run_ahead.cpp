#include "core/engine/sim/launch/run_ahead.h"

#include <algorithm>

#include "core/engine/sim/machine/interpreter.h"

namespace kernelpad::sim {
namespace {

/// Long enough to hide the cost of waking threads, and short enough to keep journals in cache.
constexpr double kSecondsPerBatch = 0.003;
/// With several, threads that are slow or late leave their share to the others.
constexpr u64 kMostTasksPerThread = 8;
constexpr u64 kFewestTasksPerThread = 2;
constexpr size_t kMostJournalBytesPerThread = size_t{48} << 20;
/// A journal that has grown past this gives its memory back when the launch ends.
constexpr size_t kMostKeptJournalBytes = size_t{1} << 20;

}  // namespace

RunAhead::RunAhead(const Plan& plan, const BlockOrder& order, Pace& pace, HostThreads& hostThreads,
                   Effects& total)
    : plan_(plan),
      order_(order),
      pace_(pace),
      hostThreads_(hostThreads),
      total_(total),
      clusters_(hostThreads.pool.size()) {
  hostThreads.journals.resize(kMostTasksPerThread * clusters_.size());
}

RunAhead::~RunAhead() {
  for (Journal& journal : hostThreads_.journals) {
    journal.clear();
    if (journal.reservedBytes() > kMostKeptJournalBytes) journal = {};
  }
}

std::span<Task> RunAhead::runBatch(u64 first) {
  prepare(first);
  const auto workers = static_cast<int>(std::min(clusters_.size(), tasks_.size()));
  const auto start = Pace::Clock::now();
  nextTask_ = 0;
  firstFailure_ = tasks_.size();
  hostThreads_.pool.run(workers, [this](int worker) { work(worker); });
  const double scale = std::min(kSecondsPerBatch / Pace::secondsSince(start), 16.0);
  blocksPerThread_ = std::max(kFewestTasksPerThread,
                              static_cast<u64>(static_cast<double>(blocksPerThread_) * scale));
  commitApart(workers);
  return tasks_;
}

void RunAhead::prepare(u64 first) {
  const u64 threads = clusters_.size();
  const u64 turns = std::min(plan_.clusterCount() - first, blocksPerThread_ * threads);
  const u64 tasksPerThread = std::min(blocksPerThread_, kMostTasksPerThread);
  mostJournalBytes_ = kMostJournalBytesPerThread / tasksPerThread;
  tasks_.resize(std::min(turns, tasksPerThread * threads));
  for (size_t index = 0; index < tasks_.size(); ++index) {
    Task& task = tasks_[index];
    task.first = first + turns * index / tasks_.size();
    task.end = first + turns * (index + 1) / tasks_.size();
    task.finished = 0;
    task.timeout.reset();
    task.stands = task.apart = false;
  }
}

void RunAhead::work(int worker) {
  for (size_t index = nextTask_++; index < firstFailure_; index = nextTask_++) {
    try {
      if (runTask(worker, index)) continue;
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

bool RunAhead::runTask(int worker, size_t index) {
  Task& task = tasks_[index];
  task.worker = worker;
  task.effects = {.counts = std::vector<SiteCounts>(total_.counts.size()),
                  .global = total_.global,
                  .journal = &hostThreads_.journals[index],
                  .mostJournalBytes = mostJournalBytes_,
                  .keepsFootprint = true};
  task.effects.journal->clear();
  std::unique_ptr<Cluster>& cluster = clusters_[worker];
  if (!cluster) cluster = std::make_unique<Cluster>(plan_);
  for (; !task.isComplete(); ++task.finished) {
    cluster->start(order_.blockAt(task.first + task.finished), task.effects);
    const auto start = Pace::Clock::now();
    for (BlockStatus status = BlockStatus::Running; status != BlockStatus::Finished;
         status = runRound(*cluster)) {
      if (status != BlockStatus::Running || index > firstFailure_) return false;
      pace_.check(*cluster, start);
      if (worker == 0) pace_.report();
    }
    pace_.countBlocks(plan_.blocksTogether());
  }
  return true;
}

void RunAhead::commitApart(int workers) {
  for (Task& task : tasks_) {
    if (!task.isComplete()) break;
    const Footprint::Overlap overlap = total_.footprint.add(task.effects.footprint);
    if (overlap.stale) {
      pace_.countBlocks(
          -static_cast<i64>(std::exchange(task.finished, 0) * plan_.blocksTogether()));
      break;
    }
    task.stands = true;
    task.apart = !overlap.any;
  }
  if (std::ranges::count(tasks_, true, &Task::apart) < 2) return;
  // Each journal is still in the cache of the thread that wrote it.
  hostThreads_.pool.run(workers, [this](int worker) {
    for (Task& task : tasks_)
      if (task.apart && task.worker == worker)
        task.effects.journal->commit(*total_.global, {task.effects.findings, worker});
  });
}

}  // namespace kernelpad::sim

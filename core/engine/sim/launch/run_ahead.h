#pragma once

#include <span>

#include "core/engine/sim/launch/pace.h"
#include "core/engine/sim/launch/thread_pool.h"
#include "core/engine/sim/plan/block_order.h"

namespace kernelpad::sim {

/// Consecutive turns whose blocks one thread runs ahead.
struct alignas(64) Task {
  u64 first = 0;
  u64 end = 0;
  u64 finished = 0;
  int worker = 0;
  /// It ran out of time, which running it again would not mend.
  std::optional<Fault> timeout;
  Effects effects;
  /// Its work is known to stand, as is that of all tasks before it.
  bool stands = false;
  /// It stands, and shares no sector with a task before it.
  bool apart = false;

  bool isComplete() const { return first + finished == end; }
};

/// What the simulator keeps from launch to launch in order to use many threads.
struct HostThreads {
  explicit HostThreads(int threads) : pool(threads) {}

  ThreadPool pool;
  /// One for each task. Their memory is used again, as fresh pages cost more than the work.
  std::vector<Journal> journals;
};

/// Runs batches of a launch's blocks ahead of their turn, with global memory held still.
class RunAhead {
 public:
  /// It keeps references to all of these. `total` belongs to the blocks that have their turn.
  RunAhead(const Plan& plan, const BlockOrder& order, Pace& pace, HostThreads& hostThreads,
           Effects& total);
  RunAhead(const RunAhead&) = delete;
  RunAhead& operator=(const RunAhead&) = delete;
  ~RunAhead();

  /// Runs some turns from `first` on. The tasks that stand are then in the total's footprint, and
  /// some of their journals are committed. The rest is for the caller, in order.
  std::span<Task> runBatch(u64 first);

 private:
  void prepare(u64 first);
  void work(int worker);
  bool runTask(int worker, size_t index);
  void commitApart(int workers);

  const Plan& plan_;
  const BlockOrder& order_;
  Pace& pace_;
  HostThreads& hostThreads_;
  Effects& total_;
  /// Each thread's own, which it reuses.
  std::vector<std::unique_ptr<Cluster>> clusters_;
  std::vector<Task> tasks_;
  /// For one thread in one batch.
  u64 blocksPerThread_ = 4;
  /// For each task of the batch.
  size_t mostJournalBytes_ = 0;
  std::atomic<size_t> nextTask_ = 0;
  std::atomic<size_t> firstFailure_ = 0;
};

}  // namespace kernelpad::sim

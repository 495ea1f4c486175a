#pragma once

#include <QElapsedTimer>
#include <QSet>

#include <deque>
#include <map>

#include "core/analysis/sweep.h"
#include "core/analysis/sweep_search.h"
#include "core/ipc/compile_client.h"
#include "core/jobs/device_lease.h"

namespace kernelpad {

struct SweepRequest {
  /// Its device is not heeded.
  CompileRequest source;
  /// At least one.
  QList<DeviceInfo> devices;
  RunSettings settings;
  /// Each is "NAME=V,V,...".
  QStringList over;
  /// Empty for all.
  QStringList variants;
  /// A GPU's totals are read at each point, even if no `require` line needs them.
  bool counters = false;
  /// The axes that are problem sizes, as markSizes() takes them.
  QStringList sizes;
  /// Absent to try every combination.
  std::optional<SearchBudget> search;
};

/// Sweeps a file in workers of its own: one that compiles for each core, and one that measures on
/// each device. Each point goes to whichever is free, and to another if that one is lost.
class SweepJob {
 public:
  /// Called at each step, and last when the sweep is no longer busy. It must not start another.
  using Listener = std::function<void(const Sweep&)>;

  /// It claims the lease while it is busy, if there is one.
  explicit SweepJob(DeviceLease* lease = nullptr) : lease_(lease) {}

  void start(const SweepRequest& request, Listener listener);
  /// Has it share the points that are left, if it can run their code and its times compare.
  void addDevice(const DeviceInfo& device);
  /// What was measured stays.
  void stop();
  bool busy() const { return listener_ != nullptr; }
  const Sweep& sweep() const { return sweep_; }

 private:
  struct Compiled {
    qsizetype combination;
    Compilation compilation;
    /// It has lost a worker once, so a second loss is its own doing.
    bool retried = false;
  };

  /// One of the devices, and its worker.
  struct DeviceWorker {
    enum class State { Opening, Ready, Lost };

    qsizetype index = 0;
    State state = State::Opening;
    DeviceClient client;
  };

  Result<void> plan();
  Result<void> queueCandidates(const Experiment& experiment, const SourceFile& file);
  void startMeasuring();
  void startSearch(const SweepCandidates& candidates);
  void advance();
  void feedCompilers();
  void filter(CompileClient& compiler);
  void admit(const QList<qsizetype>& combinations, const QList<bool>& allowed);
  void compile(CompileClient& compiler);
  void openWorker();
  void feedWorkers();
  void measure(DeviceWorker& worker);
  void remeasure(DeviceWorker& worker, bool retried = false);
  void lose(DeviceWorker& worker, const Problem& problem);
  void countTry(qsizetype combination, qsizetype newPoints);
  void addFailure(qsizetype combination, const Problem& problem);
  void addPoints(const Compiled& compiled, const RunResult& run, const DeviceWorker& worker);
  void finish(Sweep::Stage stage, const std::optional<Problem>& problem = std::nullopt);

  DeviceLease* lease_;
  SweepRequest request_;
  Listener listener_;
  Sweep sweep_;
  std::deque<CompileClient> compilers_;
  std::vector<CompileClient*> idle_;
  /// One for each of the sweep's devices.
  std::deque<DeviceWorker> workers_;
  /// Free ones take turns. Where compiling is the slower half, the first would get every point.
  size_t nextWorker_ = 0;
  /// The one that measures all the leaders again, since even two cards of one model differ a
  /// little.
  DeviceWorker* remeasurer_ = nullptr;
  /// The combinations that the compiler has still to put to the `where` lines.
  std::deque<qsizetype> unfiltered_;
  qsizetype filterBatch_ = 1;
  std::deque<qsizetype> admitted_;
  /// It fills one of those two queues, a try at a time.
  std::optional<SweepSearch> search_;
  QElapsedTimer searchTime_;
  /// The combinations whose compiler was lost once.
  QSet<qsizetype> recompiled_;
  std::deque<Compiled> compiled_;
  /// Those of the leading points, by combination.
  std::map<qsizetype, Program> programs_;
  /// How many were left when those that do not lead were last dropped.
  qsizetype keptPrograms_ = 0;
  /// The indices of the points that are still to be measured again.
  QList<qsizetype> leaders_;
};

}  // namespace kernelpad

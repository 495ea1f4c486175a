#pragma once

#include "core/jobs/baselines.h"
#include "core/jobs/device_lease.h"
#include "core/report/run_report.h"

namespace kernelpad {

struct RunOrder {
  enum class Use {
    /// One run and no more. A file with no //> lines gets proposed ones after its end, so that no
    /// line of it moves.
    Batch,
    /// More runs will follow, so the device is kept ready. Proposed lines end the job: they are for
    /// the user's text.
    Editing,
    /// As Editing, while a slider is dragged: nothing that would delay the next run is done.
    Scrubbing
  };

  /// With its device. Its goal is not heeded.
  CompileRequest source;
  RunSettings settings;
  Use use = Use::Batch;
  /// Empty for all.
  QStringList variants;
  std::optional<PinnedRun> pinned;
  /// The file's, which the job keeps up to date. It may be null.
  std::shared_ptr<LastTry> lastTry;
  /// Unless it is null, it may refuse the program before anything is run.
  std::function<Result<void>(const Program&)> checkProgram;
};

/// Takes a file's text to a result: it compiles, finds the baseline, and runs.
class RunJob {
 public:
  /// Any of these may be null. The last thing that a caller hears is `refused`, or `ran` with a run
  /// that is no longer busy.
  struct Listener {
    /// The report's source is now the text that was compiled, with its headers.
    std::function<void(const RunReport&)> compiled;
    /// At each step of the run.
    std::function<void(const RunReport&)> ran;
    /// Nothing is run. With no problem, the compilation says why: it has errors, or proposed lines.
    std::function<void(const RunReport&, const std::optional<Problem>&)> refused;
    /// The pinned run does not compile, so this one goes on without a baseline.
    std::function<void(const Problem&)> lacksBaseline;
  };

  /// It keeps both references. The compiler may be shared, so that its caches are: whoever else
  /// gives it a compile must call `withdraw` first.
  RunJob(CompileClient& compiler, DeviceLease& lease) : compiler_(compiler), lease_(lease) {}

  /// A run in progress goes on until this one is ready to replace it.
  void start(RunOrder order, Listener listener);
  /// Drops an order that has not reached the device. Its listener hears no more.
  void withdraw() { pending_.reset(); }
  bool preparing() const { return pending_ != nullptr; }

  /// Compiles a pinned run ahead of time. `done` hears why it cannot be compared with, if so,
  /// unless an order comes first.
  void prepareBaseline(const PinnedRun& pinned, const CompileRequest& source,
                       std::function<void(const Result<void>&)> done);

  /// How near each variant of a run comes to its card's ceilings, and what holds it back.
  QList<Assessment> assess(const RunReport& report) const;

 private:
  struct Work {
    RunOrder order;
    Listener listener;
    RunReport report;
  };

  void compile(const std::optional<Proposal>& appended);
  Result<void> checkOrder() const;
  void findBaseline();
  void run(const std::optional<Baseline>& baseline);
  void refuse(const std::optional<Problem>& problem);

  CompileClient& compiler_;
  DeviceLease& lease_;
  BaselineCompiler baselines_;
  /// The order that is being compiled. Answers hold it weakly, and so know if it was withdrawn.
  std::shared_ptr<Work> pending_;
};

}  // namespace kernelpad

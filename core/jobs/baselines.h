#pragma once

#include "core/ipc/compile_client.h"
#include "core/model/run_record.h"
#include "core/storage/stored_run.h"

/// Which earlier program a run on a GPU is timed against.
namespace kernelpad {

/// An earlier run that the user chose, as the source to compile it from again.
struct PinnedRun {
  /// With its headers.
  CompileRequest source;
  /// Those that passed, the fastest first.
  QStringList variants;
  /// The file that it came from, if the run is to be judged by it. It must then compile, and a
  /// variant that is new is no slowdown, unless every one is, as after a renaming.
  QString againstPath;

  static PinnedRun of(const RunRecord& record);
  /// Absent if the file has no source, as those of early releases do not.
  static std::optional<PinnedRun> of(const StoredRun& stored, const QString& path);
};

/// Compiles a pinned run in a worker of its own, and keeps the program for as long as it is asked
/// for the same one.
class BaselineCompiler {
 public:
  using Done = std::function<void(const Result<Program>&)>;

  /// It is compiled in the place of `current`, and for its device. `done` may be called at once,
  /// and an earlier caller hears no more.
  void compile(const PinnedRun& pinned, const CompileRequest& current, Done done);

 private:
  CompileClient compiler_;
  /// The request that `program_` is from, or is being made from.
  QByteArray key_;
  std::optional<Result<Program>> program_;
  Done done_;
};

Baseline baselineOf(const PinnedRun& pinned, const Program& compiled, const Program& current);

/// Fails if a variant is slower than in the run stored at `path`. A comparison that could not be
/// made must not pass for one that was.
Result<void> judgeAgainstStored(const RunResult& run, const QString& path);

/// The baseline of a file with none pinned: its last run with other code.
class LastTry {
 public:
  /// Call it at each step of each run.
  void note(const RunResult& run);
  /// Absent unless a run of another program on this GPU gave times.
  std::optional<Baseline> before(const Program& program, const DeviceInfo& device);

 private:
  /// The last run that had a verdict.
  std::optional<RunResult> newest_;
  std::optional<Baseline> baseline_;
  DeviceInfo device_;
};

}  // namespace kernelpad

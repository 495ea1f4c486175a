#pragma once

#include "core/ipc/compile_client.h"
#include "core/jobs/program_job.h"
#include "core/model/debugging.h"

namespace kernelpad {

/// Makes a debug build of a finished run or of a whole program, and puts questions to the debugger.
/// All happens in the simulator on this machine, in workers of its own.
class DebugClient {
 public:
  using Opened = std::function<void(const Result<void>&)>;
  using Answered = std::function<void(const Result<DebugView>&)>;
  /// A question replaces only an earlier one that was asked for the same purpose.
  enum class Purpose { Step, Hover };

  /// The run is one in the simulator. Another variant of the same run needs no new build.
  void open(const RunResult& run, const QString& variant, const Opened& done);
  /// Builds the program anew and runs it, host code and all, on `input`. That is the user's asking.
  void open(ProgramOrder order, const QByteArray& input, const Opened& done);
  /// Once it is open. A problem of Cause::Usage says that the move leads nowhere.
  void ask(const DebugQuery& query, const Answered& done, Purpose purpose = Purpose::Step);
  /// Drops all that is under way, unanswered.
  void close();

  /// Why the optimised code is followed, which has no variables; else empty.
  const QString& whyNoVariables() const { return whyNoVariables_; }

 private:
  void record(const ProgramBuild& built, const ProgramOrder& order, const QByteArray& input,
              const Opened& done);

  /// Absent for a program.
  std::optional<DebuggedRun> subject_;
  bool compiled_ = false;
  QString whyNoVariables_;
  double limitSeconds_ = 0;
  /// Rises with each opening and closing.
  int generation_ = 0;
  CompileClient compiler_;
  ProgramBuilds builds_;
  WorkerProcess worker_{{"device"}};
};

}  // namespace kernelpad

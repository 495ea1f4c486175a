#pragma once

#include "core/ipc/worker_process.h"
#include "core/model/compilation.h"
#include "core/model/survey.h"

namespace kernelpad {

/// Why a compile gave no program, or no standalone text.
Problem whyNoProgram(const Compilation& compilation);
Result<QString> standaloneOf(const Compilation& compilation);

/// Compiles in a worker. Only the newest request is answered.
class CompileClient {
 public:
  explicit CompileClient(std::chrono::milliseconds timeLimit = std::chrono::seconds(60));

  /// Of a remote machine, only the tools are of use.
  void survey(std::function<void(const Result<CompilerSurvey>&)> done, const QString& machine = {});
  /// Always on this machine. A compiler that hangs or crashes gives a Compilation with a problem.
  void compile(const CompileRequest& request, std::function<void(const Compilation&)> done);
  void stop() { worker_.stop(); }

  /// Whether the last compile ended because the worker crashed or was killed.
  bool lostItsWorker() const { return lostItsWorker_; }
  qint64 processId() const { return worker_.processId(); }

 private:
  std::chrono::milliseconds timeLimit_;
  WorkerProcess worker_{{"compile"}};
  bool lostItsWorker_ = false;
};

}  // namespace kernelpad

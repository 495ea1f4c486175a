#pragma once

#include "core/ipc/worker_process.h"
#include "core/model/compilation.h"
#include "core/model/survey.h"

namespace kernelpad {

/// Compiles in a worker. Of each kind of request, only the newest is answered.
class CompileClient {
 public:
  explicit CompileClient(std::chrono::milliseconds timeLimit = std::chrono::seconds(60))
      : timeLimit_(timeLimit) {}

  /// Of a remote machine, only the tools are of use.
  void survey(std::function<void(const Result<CompilerSurvey>&)> done, const QString& machine = {});
  /// Always on this machine. A compiler that hangs or crashes gives a Compilation with a problem.
  void compile(const CompileRequest& request, std::function<void(const Compilation&)> done);
  /// Whether the `where` lines let each through. It is empty if they cannot be worked out.
  void admit(const CompileRequest& source, const QList<QStringList>& combinations,
             std::function<void(const Result<QList<bool>>&)> done);
  void exportProgram(const CompileRequest& source,
                     std::function<void(const ExportedProgram&)> done);
  /// Gives SASS, as nvdisasm lists it.
  void disassemble(const Compilation& compilation, bool withLines,
                   std::function<void(const Result<QByteArray>&)> done);
  void stop() { worker_.stop(); }

  /// Whether the last request ended because the worker crashed or was killed.
  bool lostItsWorker() const { return lostItsWorker_; }
  qint64 processId() const { return worker_.processId(); }

 private:
  template <class Request>
  void ask(const Request& request,
           std::function<void(const Result<typename Request::Answer>&)> done,
           const QString& machine = {});

  std::chrono::milliseconds timeLimit_;
  WorkerProcess worker_{{"compile"}};
  bool lostItsWorker_ = false;
};

}  // namespace kernelpad

#pragma once

#include "core/ipc/worker_process.h"
#include "core/model/compilation.h"
#include "core/model/survey.h"

namespace kernelpad {

/// Compiles in a worker. Of each kind of request, only the newest is answered. What NVRTC cannot
/// compile goes to nvcc in a second worker, so that nvcc never holds up the next compile.
class CompileClient {
 public:
  using Done = std::function<void(const Compilation&)>;

  /// The limit is NVRTC's. nvcc gets five times as long.
  explicit CompileClient(std::chrono::milliseconds timeLimit = std::chrono::seconds(60));

  /// Of a remote machine, only the tools are of use.
  void survey(std::function<void(const Result<CompilerSurvey>&)> done, const QString& machine = {});
  /// Starts the worker, which loads NVRTC meanwhile.
  void prepare();
  /// Always on this machine. A compiler that hangs or crashes gives a Compilation with a problem.
  /// Unless it is null, `early` may first get NVRTC's errors, while nvcc's verdict is awaited,
  /// and all that is known of the kernels while nvcc builds what `call` lines need.
  void compile(const CompileRequest& request, const Done& done, const Done& early = {});
  /// Whether the `where` lines let each through. It is empty if they cannot be worked out.
  void admit(const CompileRequest& source, const QList<QStringList>& combinations,
             const std::function<void(const Result<QList<bool>>&)>& done);
  void exportProgram(const CompileRequest& source,
                     const std::function<void(const ExportedProgram&)>& done);
  /// Gives SASS, as nvdisasm lists it.
  void disassemble(const Compilation& compilation, bool withLines,
                   std::function<void(const Result<QByteArray>&)> done);
  void stop();

  /// Whether the last request ended because the worker crashed or was killed.
  bool lostItsWorker() const { return lostItsWorker_; }
  qint64 processId() const { return worker_.processId(); }

 private:
  template <class Request>
  void route(Request request, const std::function<void(const typename Request::Answer&)>& done,
             const Done& early);
  void buildCalls(Compilation compilation, const Done& done, const Done& early);
  template <class Request>
  void askNvcc(Request request, std::function<void(const Result<typename Request::Answer>&)> done);
  template <class Request>
  void ask(const Request& request,
           std::function<void(const Result<typename Request::Answer>&)> done,
           const QString& machine = {});

  std::chrono::milliseconds timeLimit_;
  WorkerProcess worker_{{"compile"}};
  WorkerProcess nvccWorker_{{"compile"}};
  /// Keeps nvcc from starting at each keystroke, and then calls `afterPause_`.
  QTimer pause_;
  std::function<void()> afterPause_;
  bool lostItsWorker_ = false;
  /// That, or the last request ran out of time.
  bool gaveNoAnswer_ = false;
};

}  // namespace kernelpad

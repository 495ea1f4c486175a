#pragma once

#include "core/ipc/compile_client.h"
#include "core/model/result.h"

namespace kernelpad {

/// Launches one variant of a run again, in a device worker that one of NVIDIA's tools watches.
/// The tools are those of the device's machine.
class ToolClient {
 public:
  /// Tries memcheck, racecheck and synccheck in turn, up to the first that finds anything.
  void sanitize(const RunResult& run, const QString& variant,
                const std::function<void(const Result<QList<Fault>>&)>& done);
  /// Gives an Nsight Compute report. It holds the source if `withSource`, which is read from disk.
  void profile(const RunResult& run, const QString& variant, bool withSource,
               const std::function<void(const Result<QByteArray>&)>& done);
  /// The caller hears no more.
  void stop();
  bool busy() const { return busy_; }

 private:
  struct Watched {
    /// The tool's.
    QString log;
    QByteArray report;
    /// Only its buffers and variants are set.
    RunResult run;
    /// Why the worker gave no answer; else empty.
    QString failure;
    /// The tool did not start the worker.
    bool refused = false;
  };

  /// Calls `use` with the tool's path, or else `refuse`.
  void findTool(QString CompilerSurvey::* tool, const QString& name, const RunResult& run,
                const std::function<void(const QString&)>& use,
                const std::function<void(const Problem&)>& refuse);
  void watch(QStringList command, const RunResult& run, const QString& variant,
             std::function<void(const Watched&)> done);
  void sanitizeWith(const QString& program, QStringList checks, const RunResult& run,
                    const QString& variant,
                    const std::function<void(const Result<QList<Fault>>&)>& done);

  CompileClient finder_;
  /// One is made for each command, and deleted later, since it may be the caller.
  std::unique_ptr<WorkerProcess, void (*)(WorkerProcess*)> worker_{nullptr,
                                                                   [](WorkerProcess* worker) {
                                                                     worker->stop();
                                                                     worker->deleteLater();
                                                                   }};
  /// The spelling that the sanitizer is being tried with.
  QString exclusionFlag_;
  bool busy_ = false;
};

}  // namespace kernelpad

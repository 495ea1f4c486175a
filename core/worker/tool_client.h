#pragma once

#include <QTemporaryDir>

#include "core/hardware/survey.h"
#include "core/run/result.h"
#include "core/worker/worker_process.h"

namespace kernelpad {

/// Launches one variant of a run again, in a device worker that one of NVIDIA's tools watches.
class ToolClient {
 public:
  /// Tries memcheck, racecheck and synccheck in turn, up to the first that finds anything.
  void sanitize(const CompilerSurvey& tools, const RunResult& run, const QString& variant,
                const std::function<void(const Result<QList<Fault>>&)>& done);
  /// Writes an Nsight Compute report. It holds the source if `withSource`, which is read from disk.
  void profile(const CompilerSurvey& tools, const RunResult& run, const QString& variant,
               const QString& path, bool withSource, std::function<void(const Result<void>&)> done);
  /// The caller hears no more.
  void stop();
  bool busy() const { return busy_; }

 private:
  struct Watched {
    /// The tool's.
    QString log;
    /// Only its buffers and variants are set.
    RunResult run;
    /// Why the worker gave no answer; else empty.
    QString failure;
  };

  void watch(QStringList command, const RunResult& run, const QString& variant,
             std::function<void(const Watched&)> done);
  void sanitizeWith(const QString& program, QStringList checks, const RunResult& run,
                    const QString& variant,
                    const std::function<void(const Result<QList<Fault>>&)>& done);

  QTemporaryDir folder_;
  /// One is made for each command, and deleted later, since it may be the caller.
  std::unique_ptr<WorkerProcess, void (*)(WorkerProcess*)> worker_{nullptr,
                                                                   [](WorkerProcess* worker) {
                                                                     worker->stop();
                                                                     worker->deleteLater();
                                                                   }};
  bool busy_ = false;
};

}  // namespace kernelpad

#pragma once

#include "core/ipc/compile_client.h"
#include "core/jobs/device_lease.h"

namespace kernelpad {

/// Launches variants of a finished run again, in a device worker that one of NVIDIA's tools
/// watches. The tools are those of the device's machine. It claims the device meanwhile, and if the
/// lease stops it, the caller hears no more.
class ToolJob {
 public:
  /// It keeps the reference.
  explicit ToolJob(DeviceLease& lease) : lease_(lease) {}
  ~ToolJob() { endWorkers(); }
  Q_DISABLE_COPY_MOVE(ToolJob)

  /// A kernel that never ends would not under a tool either.
  static bool canSanitize(const RunResult& run, const VariantResult& variant) {
    return !run.device.simulated && variant.verdict != Verdict::Timeout;
  }
  static bool canProfile(const RunResult& run, const VariantResult& variant) {
    return !run.device.simulated && variant.ranToItsEnd();
  }

  /// Tries those of the named variants that it can. `done` gets the run with the findings as faults
  /// of theirs, as far as the tool got, and why it got no further.
  void sanitize(RunResult run, QStringList variants,
                std::function<void(const RunResult&, const Result<void>&)> done);
  /// Writes an Nsight Compute report. It holds the source if `withSource`, which is read from disk.
  void profile(const RunResult& run, const QString& variant, bool withSource, const QString& path,
               Blocking blocking, std::function<void(const Result<void>&)> done);

 private:
  struct Watched;

  void claim(const QString& sentence);
  void endWorkers();
  /// Calls `use` with the tool's path, or else `refuse`.
  void findTool(QString CompilerSurvey::* tool, const QString& name, const RunResult& run,
                const std::function<void(const QString&)>& use,
                const std::function<void(const tl::unexpected<Problem>&)>& refuse);
  void watch(QStringList command, const RunResult& run, const QString& variant,
             std::function<void(const Watched&)> done);
  /// Tries the checks in turn, up to the first that finds anything.
  void sanitizeWith(const QString& program, QStringList checks, const RunResult& run,
                    const QString& variant,
                    const std::function<void(const Result<QList<Fault>>&)>& done);

  DeviceLease& lease_;
  CompileClient finder_;
  /// One is made for each command, and deleted later, since it may be the caller.
  QScopedPointer<WorkerProcess, QScopedPointerDeleteLater> worker_;
  /// The spelling that the sanitizer is being tried with.
  QString exclusionFlag_;
};

}  // namespace kernelpad

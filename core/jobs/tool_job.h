#pragma once

#include "core/jobs/device_lease.h"
#include "core/jobs/tool_client.h"

namespace kernelpad {

/// Hands variants of a finished run to NVIDIA's tools, with the device claimed meanwhile. If the
/// lease stops it, the caller hears no more.
class ToolJob {
 public:
  /// It keeps the reference.
  explicit ToolJob(DeviceLease& lease) : lease_(lease) {}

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
  void claim(const QString& sentence);

  DeviceLease& lease_;
  ToolClient tools_;
};

}  // namespace kernelpad

#pragma once

#include "app/kpad/commands.h"
#include "core/jobs/device_lease.h"
#include "core/report/run_report.h"
#include "core/storage/stored_run.h"

/// What `kpad run` does beside running: the flags that write files, and those that call tools.
namespace kernelpad::cli {

/// Before anything is compiled.
Result<void> checkRunOutputs(const RunOptions& options, const CompileRequest& source,
                             const std::optional<StoredRun>& against);
/// Before anything is run.
Result<void> checkFollowUps(const RunOptions& options, const Program& program,
                            const DeviceInfo& device);

/// Of the last variant that ran.
Result<void> saveBuffers(const RunOptions& options, DeviceClient& devices, const RunResult& run);
/// The sanitizer's findings become faults of the run's variants.
Result<void> handToTools(const RunOptions& options, DeviceLease& lease, RunResult& run);
Result<void> writeReports(const RunOptions& options, const RunReport& report);

}  // namespace kernelpad::cli

#pragma once

#include "core/ipc/compile_client.h"
#include "core/ipc/monitor_client.h"
#include "core/jobs/device_client.h"
#include "core/report/doctor.h"

namespace kernelpad {

/// What a machine has.
struct Inventory {
  DriverSurvey driver;
  /// NVRTC and nvdisasm are always this machine's, since compiles never leave it.
  Result<CompilerSurvey> compilers;
  /// Absent until it has answered, which can take seconds.
  std::optional<MonitorSurvey> nvml;

  MachineReport report() const;
};

/// Looks for libraries, tools and devices afresh, all at once.
class SurveyJob {
 public:
  using Listener = std::function<void(const Inventory&)>;

  /// It keeps the reference, and leaves that worker running with NVRTC loaded.
  explicit SurveyJob(CompileClient& compiler) : compiler_(compiler) {}

  /// `listener` is called once the driver and the compilers are known, and again if NVML answers
  /// after them. `machine` is empty for this one.
  void start(const QString& machine, Listener listener);

 private:
  void takeCompilers(const QString& machine, const Result<CompilerSurvey>& compilers);
  void tell();

  CompileClient& compiler_;
  DeviceClient devices_;
  MonitorClient monitor_;
  Listener listener_;
  Inventory found_;
  /// Of the driver and the compilers.
  int awaited_ = 0;
};

}  // namespace kernelpad

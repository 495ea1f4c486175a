#include "core/jobs/survey_job.h"

namespace kernelpad {

MachineReport Inventory::report() const {
  MachineReport report = examineMachine(driver, compilers, nvml);
  if (!driver.machine.isEmpty())
    report.conclusion +=
        " NVRTC, its headers, nvcc and nvdisasm are this machine's, and the rest are those of \"" +
        driver.machine + "\".";
  return report;
}

void SurveyJob::start(const QString& machine, Listener listener) {
  listener_ = std::move(listener);
  found_ = {};
  awaited_ = 2;
  // A process looks for its libraries only once.
  compiler_.stop();
  devices_.stop();
  monitor_.stop();
  devices_.survey(machine, true, [this](const DriverSurvey& driver) {
    // Even with no context it holds a little GPU memory, and keeps a laptop's GPU awake.
    devices_.stop();
    found_.driver = driver;
    --awaited_;
    tell();
  });
  compiler_.survey(std::bind_front(&SurveyJob::takeCompilers, this, machine));
  monitor_.moveTo(machine);
  monitor_.survey([this](const MonitorSurvey& nvml) {
    monitor_.stop();
    found_.nvml = nvml;
    tell();
  });
}

void SurveyJob::takeCompilers(const QString& machine, const Result<CompilerSurvey>& compilers) {
  found_.compilers = compilers;
  if (machine.isEmpty() || !compilers) {
    --awaited_;
    tell();
    return;
  }
  const auto takeTools = [this](const Result<CompilerSurvey>& there) {
    const CompilerSurvey tools = there.value_or(CompilerSurvey());
    found_.compilers->computeSanitizer = tools.computeSanitizer;
    found_.compilers->nsightCompute = tools.nsightCompute;
    --awaited_;
    tell();
  };
  compiler_.survey(takeTools, machine);
}

void SurveyJob::tell() {
  if (awaited_ == 0) listener_(found_);
}

}  // namespace kernelpad

#include "core/ipc/monitor_client.h"

#include <QDateTime>

namespace kernelpad {
namespace {

// Without persistence mode, starting the driver takes seconds for each GPU.
constexpr std::chrono::seconds kTimeLimit{30};

Problem whyNoReadings(const WorkerFailure& failure) {
  return {Problem::Cause::Machine, "The process that reads NVML failed: " + failure.reason + '.',
          "Check that nvidia-smi works."};
}

}  // namespace

void MonitorClient::survey(std::function<void(const MonitorSurvey&)> done) {
  worker_.call(requests::SurveyMonitor(), {kTimeLimit},
               [done = std::move(done)](const Outcome<MonitorSurvey>& outcome) {
                 const auto found = answerIn(outcome, whyNoReadings);
                 done(found ? *found : MonitorSurvey{.problem = found.error()});
               });
}

void MonitorClient::sample(const SampleRequest& request,
                           std::function<void(const MachineSample&)> done) {
  worker_.call(requests::Sample{request}, {kTimeLimit},
               [done = std::move(done)](const Outcome<MachineSample>& outcome) {
                 const auto taken = answerIn(outcome, whyNoReadings);
                 done(taken ? *taken
                            : MachineSample{.time = QDateTime::currentMSecsSinceEpoch(),
                                            .problem = taken.error()});
               });
}

}  // namespace kernelpad

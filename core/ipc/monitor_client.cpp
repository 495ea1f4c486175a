#include "core/ipc/monitor_client.h"

#include <QDateTime>

namespace kernelpad {
namespace {

// Without persistence mode, starting the driver takes seconds for each GPU.
constexpr std::chrono::seconds kTimeLimit{30};

template <class Answer>
Problem whyNoReadings(const Outcome<Answer>& outcome) {
  if (outcome) return *outcome->problem;
  const WorkerFailure& failure = outcome.error();
  if (failure.link) return *failure.link;
  return {Problem::Cause::Machine, "The process that reads NVML failed: " + failure.reason + '.',
          "Check that nvidia-smi works."};
}

}  // namespace

void MonitorClient::survey(std::function<void(const MonitorSurvey&)> done) {
  worker_.call(requests::SurveyMonitor(), {kTimeLimit},
               [done = std::move(done)](const Outcome<MonitorSurvey>& outcome) {
                 done(outcome && outcome->answer
                          ? *outcome->answer
                          : MonitorSurvey{.problem = whyNoReadings(outcome)});
               });
}

void MonitorClient::sample(const SampleRequest& request,
                           std::function<void(const MachineSample&)> done) {
  worker_.call(requests::Sample{request}, {kTimeLimit},
               [done = std::move(done)](const Outcome<MachineSample>& outcome) {
                 done(outcome && outcome->answer
                          ? *outcome->answer
                          : MachineSample{.time = QDateTime::currentMSecsSinceEpoch(),
                                          .problem = whyNoReadings(outcome)});
               });
}

}  // namespace kernelpad

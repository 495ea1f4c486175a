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

void MonitorClient::sample(SampleRequest request, std::function<void(const MachineSample&)> done) {
  if (request.processes) request.knownFacts = facts_.keys();
  worker_.call(requests::Sample{request}, {kTimeLimit},
               [this, listed = request.processes,
                done = std::move(done)](const Outcome<MachineSample>& outcome) {
                 auto taken = answerIn(outcome, whyNoReadings);
                 if (taken && listed) restoreFacts(*taken);
                 done(taken ? *taken
                            : MachineSample{.time = QDateTime::currentMSecsSinceEpoch(),
                                            .problem = taken.error()});
               });
}

void MonitorClient::restoreFacts(MachineSample& sample) {
  const QHash<qint64, ProcessFacts> known = std::exchange(facts_, {});
  for (GpuSample& gpu : sample.gpus) {
    if (!gpu.processes) continue;
    for (GpuProcess& process : *gpu.processes) {
      if (const auto kept = known.find(process.factsId); !process.facts && kept != known.end())
        process.facts = *kept;
      if (process.facts) facts_.insert(process.factsId, *process.facts);
    }
  }
}

void MonitorClient::signal(const ProcessKey& process, ProcessSignal signal,
                           std::function<void(const Result<void>&)> done) {
  moveTo(process.machine);
  worker_.call(requests::SignalProcess{process.pid, process.start, signal}, {kTimeLimit},
               [done = std::move(done)](const Outcome<requests::Nothing>& outcome) {
                 done(answerIn(outcome, whyNoReadings).map([](requests::Nothing) {}));
               });
}

}  // namespace kernelpad

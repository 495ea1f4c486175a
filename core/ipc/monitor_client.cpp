#include "core/ipc/monitor_client.h"

#include <QDateTime>

#include "core/base/cbor.h"

namespace kernelpad {
namespace {

// Without persistence mode, starting the driver takes seconds for each GPU.
constexpr std::chrono::seconds kTimeLimit{30};

Problem lostReader(const WorkerFailure& failure) {
  if (failure.link) return *failure.link;
  return {Problem::Cause::Machine, "The process that reads NVML failed: " + failure.reason + '.',
          "Check that nvidia-smi works."};
}

}  // namespace

void MonitorClient::survey(std::function<void(const MonitorSurvey&)> done) {
  worker_.call({protocol::Kind::Survey,
                {},
                kTimeLimit,
                kTimeLimit,
                protocol::isSoundMonitorSurvey,
                [done = std::move(done)](const WorkerCall::Answer& answer) {
                  done(answer ? cbor::read<MonitorSurvey>(*answer)
                              : MonitorSurvey{.problem = lostReader(answer.error())});
                }});
}

void MonitorClient::sample(const SampleRequest& request,
                           std::function<void(const MachineSample&)> done) {
  worker_.call({protocol::Kind::Sample, cbor::write(request), kTimeLimit, kTimeLimit,
                protocol::isSoundSample,
                [done = std::move(done)](const WorkerCall::Answer& answer) {
                  done(answer ? cbor::read<MachineSample>(*answer)
                              : MachineSample{.time = QDateTime::currentMSecsSinceEpoch(),
                                              .problem = lostReader(answer.error())});
                }});
}

}  // namespace kernelpad

#include "core/engine/nvml/machine_reader.h"
#include "core/engine/servers/servers.h"
#include "core/ipc/channel.h"

namespace kernelpad {
namespace {

class MonitorServer {
 public:
  requests::Reply<MonitorSurvey> answer(const requests::SurveyMonitor& /*request*/) {
    MonitorSurvey survey = reader_.survey();
    survey.outsideJobs = std::ranges::none_of(
        std::array{"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "JOB_ID"}, qEnvironmentVariableIsSet);
    return {survey};
  }
  requests::Reply<MachineSample> answer(const requests::Sample& request) {
    return {reader_.sample(request.wanted)};
  }
  static requests::Reply<requests::Nothing> answer(const requests::SignalProcess& request) {
    const Result<void> sent = signalProcess(request.pid, request.start, request.signal);
    if (!sent) return {.problem = sent.error()};
    return {requests::Nothing()};
  }

 private:
  MachineReader reader_;
};

}  // namespace

void serveReadings() {
  Channel channel;
  MonitorServer server;
  channel.serve(server);
}

}  // namespace kernelpad

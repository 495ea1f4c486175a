#include "core/engine/nvml/machine_reader.h"
#include "core/engine/servers/servers.h"
#include "core/ipc/channel.h"

namespace kernelpad {
namespace {

class MonitorServer {
 public:
  requests::Reply<MonitorSurvey> answer(const requests::SurveyMonitor& /*request*/) {
    return {reader_.survey()};
  }
  requests::Reply<MachineSample> answer(const requests::Sample& request) {
    return {reader_.sample(request.wanted)};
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

#include "core/base/cbor.h"
#include "core/cuda/cupti.h"
#include "core/gpu/gpu_device.h"
#include "core/run/runner.h"
#include "core/sim/sim_device.h"
#include "core/worker/channel.h"
#include "core/worker/servers.h"

namespace kernelpad {
namespace {

class DeviceServer {
 public:
  void serve() {
    while (const std::optional<protocol::Message> request = channel_.receive()) {
      if (request->kind == protocol::Kind::Run) {
        channel_.reply(cbor::write(run(cbor::read<RunRequest>(request->body))));
      } else if (request->kind == protocol::Kind::Open) {
        channel_.reply(cbor::write(open(request->body.toString())));
      } else {
        channel_.reply(cbor::write(survey(request->body.toBool())));
      }
    }
  }

 private:
  /// The simulator never starts the driver, so it works even where the driver crashes.
  const StartedDriver& driver() {
    if (!driver_) driver_ = startDriver();
    return *driver_;
  }

  DriverSurvey survey(bool withCupti) {
    DriverSurvey found = driver().survey;
    if (withCupti && found.driver) {
      if (const auto cupti = cuda::Cupti::find(found.driver->version, found.skipped))
        found.cupti = cupti->library();
    }
    return found;
  }

  /// The client starts a new process for another device.
  protocol::DeviceReply open(const QString& id) {
    if (device_) return {};
    auto opened = id == simulatorInfo().id ? makeSimulator() : openGpu(driver(), id);
    if (!opened) return {opened.error(), false};
    device_ = std::move(*opened);
    return {};
  }

  protocol::DeviceReply run(const RunRequest& request) {
    if (protocol::DeviceReply opened = open(request.deviceId); opened.problem) return opened;
    runExperiment(*device_, request,
                  [this](const RunUpdate& update) { channel_.update(cbor::write(update)); });
    return {std::nullopt, device_->usable()};
  }

  Channel channel_;
  std::optional<StartedDriver> driver_;
  std::unique_ptr<Device> device_;
};

}  // namespace

void serveDevice() { DeviceServer().serve(); }

}  // namespace kernelpad

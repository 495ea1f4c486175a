#include "core/base/cbor.h"
#include "core/engine/cuda/cupti.h"
#include "core/engine/execute/runner.h"
#include "core/engine/gpu/gpu_device.h"
#include "core/engine/servers/servers.h"
#include "core/engine/sim/sim_device.h"
#include "core/ipc/channel.h"

namespace kernelpad {
namespace {

class DeviceServer {
 public:
  void serve() {
    while (const std::optional<protocol::Message> request = channel_.receive()) {
      if (request->kind == protocol::Kind::Run) {
        channel_.reply(cbor::write(run(cbor::read<RunRequest>(request->body))));
      } else if (request->kind == protocol::Kind::Occupancy) {
        channel_.reply(cbor::write(occupancy(cbor::read<OccupancyQuestion>(request->body))));
      } else if (request->kind == protocol::Kind::Measure) {
        channel_.reply(cbor::write(measure(cbor::read<protocol::MeasureRequest>(request->body))));
      } else if (request->kind >= protocol::Kind::View) {
        channel_.reply(cbor::write(examine(cbor::read<protocol::Inquiry>(request->body))));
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
    if (id == simulatorInfo().id) {
      device_ = makeSimulator();
      return {};
    }
    auto opened = openGpu(driver(), id);
    if (!opened) return {opened.error(), false};
    gpu_ = opened->get();
    device_ = std::move(*opened);
    return {};
  }

  protocol::DeviceReply open(const QString& id, const QString& name) {
    protocol::DeviceReply reply = open(id);
    if (reply.problem || device_->info().name == name) return reply;
    return {Problem{
        Problem::Cause::Machine,
        QString("Device %1 is now %2, and no longer %3.").arg(id, device_->info().name, name),
        "Choose it anew. To keep to one model, name that in the machine's command."}};
  }

  /// Puts what `ask` gives into the reply's `member`.
  template <class Value, class Ask>
  protocol::DeviceReply askGpu(const QString& id,
                               std::optional<Value> protocol::DeviceReply::* member,
                               const Ask& ask) {
    protocol::DeviceReply reply = open(id);
    if (reply.problem) return reply;
    const Attempt<Value> answer =
        gpu_ != nullptr ? ask() : fault(Fault::Kind::Other, "The simulator has no such figures.");
    if (answer) reply.*member = *answer;
    if (!answer) reply.problem = {Problem::Cause::Machine, answer.error().message};
    reply.usable = device_->usable();
    return reply;
  }

  protocol::DeviceReply occupancy(const OccupancyQuestion& question) {
    return askGpu(question.deviceId, &protocol::DeviceReply::occupancy,
                  [&] { return gpu_->occupancy(question); });
  }

  protocol::DeviceReply measure(const protocol::MeasureRequest& request) {
    runner_.reset();
    if (protocol::DeviceReply opened = open(request.deviceId, request.deviceName); opened.problem)
      return opened;
    return askGpu(request.deviceId, &protocol::DeviceReply::ceilings, [&] {
      return gpu_->ceilings(request.image,
                            [this](const Ceilings& soFar) { channel_.update(cbor::write(soFar)); });
    });
  }

  protocol::DeviceReply run(const RunRequest& request) {
    if (protocol::DeviceReply opened = open(request.deviceId, request.deviceName); opened.problem)
      return opened;
    std::unique_ptr<Runner> earlier = std::exchange(runner_, runnerOf(request));
    runner_->run(std::move(earlier));
    if (!runner_->prepared()) runner_.reset();
    return {std::nullopt, device_->usable()};
  }

  protocol::DeviceReply examine(const protocol::Inquiry& request) {
    protocol::DeviceReply reply = open(request.run.deviceId, request.run.deviceName);
    if (reply.problem) return reply;
    if (!runner_ || runner_->request().id != request.run.id) runner_ = runnerOf(request.run);
    const auto take = [&](auto& member, const auto& answer) {
      if (answer) member = *answer;
      if (!answer) reply.problem = {Problem::Cause::UserCode, answer.error().message};
    };
    if (request.buffer) take(reply.buffer, runner_->answer(*request.buffer));
    if (request.trace) take(reply.trace, runner_->trace(*request.trace));
    if (!runner_->prepared()) runner_.reset();
    reply.usable = device_->usable();
    return reply;
  }

  std::unique_ptr<Runner> runnerOf(const RunRequest& request) {
    return std::make_unique<Runner>(
        *device_, request,
        [this](const RunUpdate& update) { channel_.update(cbor::write(update)); },
        [this] { return channel_.superseded(); });
  }

  Channel channel_;
  std::optional<StartedDriver> driver_;
  std::unique_ptr<Device> device_;
  /// The same, unless it is the simulator.
  Gpu* gpu_ = nullptr;
  /// The last run, with its buffers.
  std::unique_ptr<Runner> runner_;
};

}  // namespace

void serveDevice() { DeviceServer().serve(); }

}  // namespace kernelpad

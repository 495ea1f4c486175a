#include <QScopedValueRollback>

#include "core/engine/cuda/cupti.h"
#include "core/engine/debugger/debug_subject.h"
#include "core/engine/execute/cases.h"
#include "core/engine/execute/python_inputs.h"
#include "core/engine/execute/runner.h"
#include "core/engine/gpu/gpu_counter_reader.h"
#include "core/engine/gpu/gpu_device.h"
#include "core/engine/runtime/called_program.h"
#include "core/engine/runtime/program_host.h"
#include "core/engine/runtime/stand_in.h"
#include "core/engine/servers/servers.h"
#include "core/engine/sim/sim_device.h"
#include "core/engine/tracing/gpu_watch.h"
#include "core/ipc/channel.h"

namespace kernelpad {
namespace {

class DeviceServer {
  template <class Answer>
  using Reply = requests::Reply<Answer>;
  using Nothing = requests::Nothing;

 public:
  void serve() { channel_.serve(*this); }

  Reply<DriverSurvey> answer(const requests::SurveyDriver& request) {
    DriverSurvey found = driver().survey;
    if (request.withCupti && found.driver) {
      const auto cupti = cuda::Cupti::find(found.driver->version, found.skipped);
      if (cupti) found.cupti = cupti->library();
      if (!found.gpus.isEmpty()) found.whyNoCounters = whyNoCounters(cupti);
    }
    return {found};
  }

  Reply<Nothing> answer(const requests::OpenDevice& request) {
    return onDevice(request.deviceId, {}, [] { return Result<Nothing>(); });
  }

  Reply<Nothing> answer(const requests::Run& request) {
    Reply<Nothing> reply = onDevice(request.run.deviceId, request.run.deviceName, [&] {
      std::unique_ptr<Runner> earlier = std::exchange(runner_, runnerOf(request.run));
      const QScopedValueRollback running(running_, true);
      runner_->run(std::move(earlier));
      return Result<Nothing>();
    });
    // Not after a question, or each of those would need a new process.
    reply.usable = reply.usable && !device_->worn();
    return reply;
  }

  Reply<QList<InputDigest>> answer(const requests::ReadInputs& request) {
    // There may be no room for two sets of buffers.
    runner_.reset();
    const RunRequest& run = request.run;
    const auto tell = [this](const InputPiece& piece) { channel_.update(cbor::write(piece)); };
    return onDevice(run.deviceId, run.deviceName, [&] {
      return blaming(
          Problem::Cause::UserCode,
          readPythonInputs(*device_, request.inCase ? requestForCase(run, *request.inCase) : run,
                           request.withContents, tell));
    });
  }

  Reply<BufferAnswer> answer(const requests::ExamineBuffer& request) {
    return onDevice(request.run.deviceId, request.run.deviceName, [&] {
      return blaming(Problem::Cause::UserCode, holderOf(request.run).answer(request.query));
    });
  }

  /// The debugger has simulators of its own.
  Reply<DebugView> answer(const requests::Debug& request) {
    const Result<DebugView> view = debugged_.answer(request.subject, request.query);
    if (!view) return {.problem = view.error()};
    return {*view};
  }

  Reply<Nothing> answer(const requests::ReadCounters& request) {
    const auto tell = [this](const VariantReadings& soFar) { channel_.update(cbor::write(soFar)); };
    return onDevice(request.run.deviceId, request.run.deviceName, [&]() -> Result<Nothing> {
      if (device_->counters() == nullptr) return machineProblem("The simulator has no counters.");
      // A refusal should not wait for buffers to be filled.
      KERNELPAD_TRY(device_->counters()->open());
      KERNELPAD_TRY(
          blaming(Problem::Cause::Machine,
                  holderOf(request.run).readCounters(request.variant, request.microseconds, tell)));
      return {};
    });
  }

  Reply<DriverOccupancy> answer(const requests::AskOccupancy& request) {
    return onDevice(request.question.deviceId, {}, [&] {
      return blaming(Problem::Cause::Machine,
                     gpu().and_then([&](Gpu* gpu) { return gpu->occupancy(request.question); }));
    });
  }

  Reply<Ceilings> answer(const requests::MeasureCeilings& request) {
    runner_.reset();
    const auto tell = [this](const Ceilings& soFar) { channel_.update(cbor::write(soFar)); };
    return onDevice(request.deviceId, request.deviceName, [&] {
      return blaming(Problem::Cause::Machine,
                     gpu().and_then([&](Gpu* gpu) { return gpu->ceilings(request.image, tell); }));
    });
  }

  /// It opens no device here: the program has a GPU to itself, or a simulator of its own.
  Reply<Nothing> answer(const requests::RunProgram& request) {
    const auto makeDevice =
        [&](const runtime::ProgramSurroundings& around) -> std::unique_ptr<runtime::ProgramDevice> {
      if (!around.run.device.simulated) return std::make_unique<tracing::GpuWatch>(around);
      auto standIn = std::make_unique<runtime::StandIn>(around);
      if (request.recordsLaunches) standIn->tellOfLaunches(debugged_.record(around.run));
      return standIn;
    };
    const Result<void> ran = runtime::runProgram(
        request.run,
        {[this](const ProgramUpdate& update) { channel_.update(cbor::write(update)); },
         channel_.inputDescriptor(), [this] { return channel_.takeInput(); }},
        makeDevice);
    if (!ran) return {.problem = ran.error()};
    return {Nothing()};
  }

 private:
  template <class Answer>
  static Result<Answer> blaming(Problem::Cause cause, Attempt<Answer> attempt) {
    return std::move(attempt).map_error(
        [cause](const Fault& fault) { return Problem{cause, fault.message}; });
  }

  /// The simulator never starts the driver, so it works even where the driver crashes.
  const StartedDriver& driver() {
    if (!driver_) driver_ = startDriver();
    return *driver_;
  }

  Attempt<Gpu*> gpu() const {
    if (gpu_ == nullptr) return fault(Fault::Kind::Other, "The simulator has no such figures.");
    return gpu_;
  }

  /// The client starts a new process for another device.
  Result<void> open(const QString& id) {
    if (device_) return {};
    if (id == simulatorInfo().id) {
      device_ = makeSimulator(0, runtime::makeCalledProgram);
      return {};
    }
    auto opened = openGpu(driver(), id);
    KERNELPAD_TRY(opened);
    gpu_ = opened->get();
    device_ = std::move(*opened);
    return {};
  }

  /// Does the work once the device is open, if it has that name or `name` is empty.
  template <class Work, class Answer = std::invoke_result_t<Work>::value_type>
  Reply<Answer> onDevice(const QString& id, const QString& name, const Work& work) {
    if (const Result<void> opened = open(id); !opened)
      return {.problem = opened.error(), .usable = false};
    if (!name.isEmpty() && device_->info().name != name) {
      return {
          .problem = Problem{
              Problem::Cause::Machine,
              QString("Device %1 is now %2, and no longer %3.").arg(id, device_->info().name, name),
              "Choose it anew. To keep to one model, name that in the machine's command."}};
    }
    Result<Answer> done = work();
    if (runner_ && !runner_->prepared()) runner_.reset();

    if (!done) return {.problem = done.error(), .usable = device_->usable()};
    return {.answer = std::move(*done), .usable = device_->usable()};
  }

  Runner& holderOf(const RunRequest& run) {
    if (!runner_ || runner_->request().id != run.id) runner_ = runnerOf(run);
    return *runner_;
  }

  std::unique_ptr<Runner> runnerOf(const RunRequest& request) {
    return std::make_unique<Runner>(
        *device_, request,
        [this](const RunUpdate& update) {
          if (running_) channel_.update(cbor::write(update));
        },
        [this] { return channel_.superseded(); });
  }

  Channel channel_;
  std::optional<StartedDriver> driver_;
  std::unique_ptr<Device> device_;
  /// The same, unless it is the simulator.
  Gpu* gpu_ = nullptr;
  /// The last run, with its buffers.
  std::unique_ptr<Runner> runner_;
  DebugSubject debugged_;
  /// Only a Run is told of the runner's steps. Other requests have updates of other types.
  bool running_ = false;
};

}  // namespace

void serveDevice() { DeviceServer().serve(); }

}  // namespace kernelpad

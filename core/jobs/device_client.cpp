#include "core/jobs/device_client.h"

#include <QRandomGenerator>

#include "core/base/cbor.h"
#include "core/hardware/sim_info.h"
#include "core/ipc/link.h"
#include "core/ipc/shared_files.h"
#include "core/jobs/second_pass_client.h"

namespace kernelpad {
namespace {

using namespace std::chrono_literals;

constexpr auto kStartLimit = 60s;
constexpr auto kIdleLimit = 5min;
// Enough for a short kernel's timing to finish, which is quicker than a new worker.
constexpr auto kSupersededRunGrace = 400ms;

Problem lostWorker(const WorkerFailure& failure) {
  if (failure.link) return *failure.link;
  return {Problem::Cause::Machine, "The device's process failed: " + failure.reason + '.',
          failure.kind == WorkerFailure::Kind::NotStarted
              ? "kernelpad and kpad must be of one release, in one folder."
              : "Check that nvidia-smi works. The next run starts a new process."};
}

bool isOwnWork(RunStage stage) {
  return stage == RunStage::Preparing || stage == RunStage::Checking;
}

double limitSecondsIn(RunStage stage, const RunSettings& settings) {
  return isOwnWork(stage) ? settings.ownLimitSeconds() : settings.timeLimitSeconds;
}

}  // namespace

DeviceClient::DeviceClient() {
  idle_.setSingleShot(true);
  idle_.setInterval(kIdleLimit);
  idle_.callOnTimeout([this] {
    if (worker_.busy() || running()) return;
    worker_.stop();
    secondPass_.reset();
    watch_.release();
  });
}

DeviceClient::~DeviceClient() = default;

void DeviceClient::survey(const QString& machine, bool withCupti,
                          std::function<void(const DriverSurvey&)> done) {
  Link::wake(machine);
  worker_.moveTo(machine);
  worker_.call({protocol::Kind::Survey, withCupti, kStartLimit, kStartLimit,
                protocol::isSoundDriverSurvey,
                [this, machine, done = std::move(done)](const WorkerCall::Answer& answer) {
                  idle_.start();
                  DriverSurvey found = answer ? cbor::read<DriverSurvey>(*answer)
                                              : DriverSurvey{.problem = lostWorker(answer.error())};
                  found.machine = machine;
                  // A driver that crashes or hangs still leaves the simulator.
                  found.unreachable = !answer && !machine.isEmpty() &&
                                      answer.error().kind != WorkerFailure::Kind::Ended &&
                                      answer.error().kind != WorkerFailure::Kind::TimedOut;
                  for (DeviceInfo& gpu : found.gpus) gpu.machine = machine;
                  done(found);
                }});
}

void DeviceClient::useDevice(const DeviceInfo& device) {
  if (!deviceKey_.isEmpty() && deviceKey_ != device.key()) worker_.stop();
  deviceKey_ = device.key();
  worker_.moveTo(device.machine);
  idle_.start();
  if (!running()) watch_.prepare(device);
}

void DeviceClient::open(const DeviceInfo& device) {
  if (running()) return;
  useDevice(device);
  if (!worker_.busy()) worker_.call({protocol::Kind::Open, device.id, kStartLimit, kStartLimit});
}

void DeviceClient::open(const DeviceInfo& device, std::function<void(const Result<void>&)> done) {
  Link::wake(device.machine);
  useDevice(device);
  worker_.call({protocol::Kind::Open, device.id, kStartLimit, kStartLimit,
                protocol::isSoundDeviceAnswer,
                [this, done = std::move(done)](const WorkerCall::Answer& answer) {
                  const std::optional<Problem> problem = replyIn(answer).problem;
                  done(problem ? tl::unexpected(*problem) : Result<void>());
                }});
}

void DeviceClient::run(const DeviceInfo& device, RunRequest request, Listener listener) {
  Link::wake(device.machine);
  useDevice(device);
  watch_.reset();
  if (secondPass_) secondPass_->cancel();
  request_ = std::move(request);
  request_.deviceId = device.id;
  request_.deviceName = device.name;
  request_.id = QRandomGenerator::global()->generate64();
  if (request_.variants.isEmpty()) request_.variants = request_.program.variantNames();
  result_ = {.device = device, .request = request_};
  result_.request.baseline.reset();
  listener_ = std::move(listener);
  send();
  tell();
}

void DeviceClient::tell() {
  // Copies, since the listener may start another run.
  const RunResult result = result_;
  const Listener listener = result.busy() ? listener_ : std::exchange(listener_, nullptr);
  listener(result);
}

void DeviceClient::stop() {
  worker_.stop();
  watch_.reset();
  if (secondPass_) secondPass_->cancel();
  if (running()) finish(RunStage::Stopped);
}

protocol::DeviceReply DeviceClient::replyIn(const WorkerCall::Answer& answer) {
  if (!answer) return {lostWorker(answer.error())};
  const auto reply = cbor::read<protocol::DeviceReply>(*answer);
  if (!reply.usable) worker_.retire();
  return reply;
}

void DeviceClient::askOccupancy(const DeviceInfo& gpu, const OccupancyQuestion& question,
                                std::function<void(const Result<DriverOccupancy>&)> done) {
  useDevice(gpu);
  worker_.call({protocol::Kind::Occupancy, cbor::write(question), kStartLimit, kStartLimit,
                protocol::isSoundDeviceAnswer,
                [this, done = std::move(done)](const WorkerCall::Answer& answer) {
                  const protocol::DeviceReply reply = replyIn(answer);
                  done(reply.occupancy ? Result<DriverOccupancy>(*reply.occupancy)
                                       : tl::unexpected(reply.problem.value_or(Problem())));
                }});
}

void DeviceClient::inquire(protocol::Kind kind, const DeviceInfo& device, protocol::Inquiry inquiry,
                           const std::function<void(const protocol::DeviceReply&)>& done) {
  Link::wake(device.machine);
  const QStringList files = shareFiles(inquiry.run, device);
  useDevice(device);
  // It may take a new worker, and a variant and its reference twice each.
  const auto limit =
      kStartLimit + std::chrono::seconds(qRound64(4 * inquiry.run.settings.timeLimitSeconds));
  worker_.call({kind, cbor::write(inquiry), limit,
                kind == protocol::Kind::Trace ? kSupersededRunGrace : limit,
                protocol::checkOfInquiry(inquiry),
                [this, done](const WorkerCall::Answer& answer) { done(replyIn(answer)); }, nullptr,
                files});
}

void DeviceClient::examine(protocol::Kind kind, const RunResult& run, const BufferQuery& query,
                           const std::function<void(const Result<BufferAnswer>&)>& done) {
  inquire(kind, run.device, {run.request, query}, [done](const protocol::DeviceReply& reply) {
    done(reply.buffer ? Result<BufferAnswer>(*reply.buffer)
                      : tl::unexpected(reply.problem.value_or(Problem())));
  });
}

void DeviceClient::trace(const RunResult& run, const TraceQuery& query,
                         const std::function<void(const Result<WarpTrace>&)>& done) {
  inquire(protocol::Kind::Trace, run.device, {run.request, std::nullopt, query},
          [done](protocol::DeviceReply reply) {
            for (qsizetype at = 1; reply.trace && at < reply.trace->steps.size(); ++at) {
              QList<WarpStep>& steps = reply.trace->steps;
              if (steps[at].shared.isEmpty())
                std::tie(steps[at].shared, steps[at].sharedWritten) =
                    std::tie(steps[at - 1].shared, steps[at - 1].sharedWritten);
            }
            done(reply.trace ? Result<WarpTrace>(*reply.trace)
                             : tl::unexpected(reply.problem.value_or(Problem())));
          });
}

void DeviceClient::measure(const DeviceInfo& gpu, const QByteArray& image,
                           const std::function<void(const Result<Ceilings>&)>& listener) {
  Link::wake(gpu.machine);
  useDevice(gpu);
  worker_.call({protocol::Kind::Measure,
                cbor::write(protocol::MeasureRequest{gpu.id, gpu.name, image}), kStartLimit,
                kStartLimit, protocol::isSoundDeviceAnswer,
                [this, listener](const WorkerCall::Answer& answer) {
                  const protocol::DeviceReply reply = replyIn(answer);
                  listener(reply.ceilings ? Result<Ceilings>(*reply.ceilings)
                                          : tl::unexpected(reply.problem.value_or(Problem())));
                },
                [listener](const QCborValue& body) { listener(cbor::read<Ceilings>(body)); }});
}

void DeviceClient::send() {
  result_.apply({RunStage::Starting});
  RunRequest sent = request_;
  const QStringList files = shareFiles(sent, result_.device);
  worker_.call({protocol::Kind::Run, cbor::write(sent), kStartLimit, kSupersededRunGrace,
                protocol::checkOfRun(sent.program),
                [this](const WorkerCall::Answer& answer) { onAnswer(answer); },
                [this](const QCborValue& body) { onUpdate(cbor::read<RunUpdate>(body)); }, files});
}

std::chrono::milliseconds DeviceClient::limitFor(RunStage stage) const {
  const std::chrono::milliseconds limit(qRound64(limitSecondsIn(stage, request_.settings) * 1000));
  // The limit is for the user's kernels, not for loading code or starting the profiler. The
  // simulator keeps the limit itself, and can say more than that time ran out.
  const bool exact = stage == RunStage::Running && !result_.device.simulated;
  return exact ? limit : limit + 5s;
}

void DeviceClient::onUpdate(const RunUpdate& update) {
  // Filling and checking may take any time, for as long as they get on.
  if (!update.progress || isOwnWork(update.stage)) worker_.extend(limitFor(update.stage));
  if (update.stage == RunStage::Timing && request_.depth == RunDepth::Settled)
    watch_.glance(update.variant);
  result_.apply(update);
  tell();
}

void DeviceClient::blame(const WorkerFailure& failure) {
  const bool ended = failure.kind == WorkerFailure::Kind::Ended;
  result_.lostAWorker |= ended;
  if (result_.stage == RunStage::Starting ||
      (!ended && failure.kind != WorkerFailure::Kind::TimedOut)) {
    result_.problem = lostWorker(failure);
    return;
  }
  const bool preparing = result_.stage == RunStage::Preparing;
  Fault fault{Fault::Kind::Other, "The device's process was lost: " + failure.reason + '.'};
  // A kernel's own faults come back as answers, on a GPU and in the simulator.
  fault.machine = ended;
  if (failure.kind == WorkerFailure::Kind::TimedOut) {
    fault.timeout = true;
    fault.message = QString("%1 still running at the time limit of %2 s, and was stopped.")
                        .arg(preparing ? "An expression in the //> lines was" : "A kernel was")
                        .arg(limitSecondsIn(result_.stage, request_.settings));
  }
  if (result_.stage == RunStage::Comparing && request_.baseline) {
    result_.variant(result_.currentVariant).comparison = {.pinned = request_.baseline->pinned,
                                                          .failure = fault.message};
    return;
  }
  for (const QString& name : preparing ? request_.variants : QStringList{result_.currentVariant}) {
    result_.variant(name).add(fault);
  }
}

void DeviceClient::onAnswer(const WorkerCall::Answer& answer) {
  const auto reply = cbor::read<protocol::DeviceReply>(answer.value_or(QCborValue()));
  result_.problem = reply.problem;
  if (!answer) blame(answer.error());
  const bool lost = !answer || !reply.usable;
  if (lost) worker_.retire();

  const qsizetype reported = request_.variants.removeIf([&](const QString& name) {
    return std::ranges::find(result_.variants, name, &VariantResult::name) !=
           result_.variants.end();
  });
  const VariantResult* first = result_.variants.isEmpty() ? nullptr : &result_.variants.first();
  const bool referenceLost = request_.compareWithFirst && first != nullptr &&
                             (!first->ranToItsEnd() || first->verdict == Verdict::Wrong) &&
                             first->name == request_.program.variants.first().name;
  if (referenceLost) request_.compareWithFirst = false;
  if (referenceLost && first->verdict != Verdict::Wrong) result_.request.compareWithFirst = false;

  if (lost && !result_.problem && !request_.variants.isEmpty() && (reported > 0 || referenceLost)) {
    send();
  } else if (SecondPassClient::isDue(result_)) {
    finishWithSecondPass();
  } else {
    finishWithConditions();
  }
}

void DeviceClient::finishWithConditions() {
  if (request_.depth != RunDepth::Settled || result_.problem ||
      std::ranges::none_of(result_.variants, &std::optional<Timing>::has_value,
                           &VariantResult::timing)) {
    finish(RunStage::Finished);
    return;
  }
  watch_.conclude(worker_.processId(), [this] {
    for (VariantResult& variant : result_.variants) {
      if (variant.timing) variant.timing->conditions = watch_.conditionsOf(variant.name);
    }
    finish(RunStage::Finished);
  });
}

void DeviceClient::finishWithSecondPass() {
  if (!secondPass_) secondPass_ = std::make_unique<SecondPassClient>();
  result_.apply({RunStage::SecondPass});
  secondPass_->start(result_, [this](const QList<VariantResult>& variants) {
    result_.variants = variants;
    finish(RunStage::Finished);
  });
  tell();
}

void DeviceClient::finish(RunStage stage) {
  watch_.noteOwnWork();
  result_.apply({stage});
  idle_.start();
  tell();
}

Result<DeviceInfo> chooseDevice(const DriverSurvey& survey, const QString& wanted) {
  if (survey.unreachable) return tl::unexpected(*survey.problem);
  DeviceInfo simulator = simulatorInfo();
  simulator.machine = survey.machine;
  if (wanted.isEmpty()) return survey.gpus.value(0, simulator);
  if (wanted == simulator.id) return simulator;
  if (survey.problem) return tl::unexpected(*survey.problem);

  QList<DeviceInfo> named;
  QStringList choices;
  // CUDA gives a MIG instance's own UUID, which nvidia-smi writes after "MIG-".
  const bool instance = wanted.startsWith("MIG-", Qt::CaseInsensitive);
  const bool prefixed = instance || wanted.startsWith("GPU-", Qt::CaseInsensitive);
  const QString uuid = "GPU-" + wanted.mid(prefixed ? 4 : 0);
  for (const DeviceInfo& gpu : survey.gpus) {
    // A short number is an ordinal, even where a UUID happens to start with it.
    if (gpu.id == wanted || (wanted.size() > 4 && gpu.uuid.startsWith(uuid, Qt::CaseInsensitive)))
      named.append(gpu);
    choices.append(QString("%1 (%2)").arg(gpu.id, gpu.name));
  }
  if (named.size() == 1) return named.first();
  return usageProblem(
      QString("\"%1\" names %2.").arg(wanted, named.isEmpty() ? "no device" : "several devices"),
      "The devices are: " + choices.join(", ") + " and sim." +
          (instance ? " CUDA sees only the MIG instance that CUDA_VISIBLE_DEVICES names." : ""));
}

}  // namespace kernelpad

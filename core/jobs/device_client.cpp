#include "core/jobs/device_client.h"

#include <QRandomGenerator>

#include "core/base/logging.h"
#include "core/ipc/link.h"
#include "core/ipc/shared_files.h"
#include "core/jobs/permission.h"
#include "core/jobs/python_references.h"
#include "core/jobs/second_pass_client.h"

namespace kernelpad {
namespace {

using namespace std::chrono_literals;

constexpr auto kStartLimit = 60s;
constexpr auto kIdleLimit = 5min;
// Enough for a short kernel's timing to finish, which is quicker than a new worker.
constexpr auto kSupersededRunGrace = 400ms;
// Likewise for its counters, which take a while to release.
constexpr auto kCountersGrace = 1200ms;

Problem lostWorker(const WorkerFailure& failure) {
  if (failure.link) return *failure.link;
  return {Problem::Cause::Machine, "The device's process failed: " + failure.reason + '.',
          failure.kind == WorkerFailure::Kind::NotStarted
              ? "kernelpad and kpad must be of one release, in one folder."
              : "Check that nvidia-smi works. The next run starts a new process."};
}

bool isOwnWork(RunStage stage) {
  return stage == RunStage::Preparing || stage == RunStage::Checking || stage == RunStage::Counting;
}

double limitSecondsIn(RunStage stage, const RunSettings& settings) {
  return isOwnWork(stage) ? settings.ownLimitSeconds() : settings.timeLimitSeconds;
}

bool lacksTotals(const VariantResult& variant, const RunRequest& request) {
  return request.wantsTotals() && !variant.calls && variant.timing && variant.ranToItsEnd() &&
         !variant.diagnosis;
}

/// Sustained runs and counters come last, so one variant's fault may keep those before it from
/// theirs. A baseline that faulted would only do so again.
bool awaitsLastSteps(const VariantResult& variant, const RunRequest& request) {
  const bool unsustained = request.settings.sustainedSeconds > 0 && variant.timing &&
                           !variant.failed() && !variant.sustained;
  return (unsustained || lacksTotals(variant, request)) &&
         (!variant.comparison || variant.comparison->failure.isEmpty());
}

/// The client cannot tell which of a variant's lines was running, so it names all its calls.
void blameCalls(Fault& fault, const Program& program, const QString& variant) {
  const auto found = std::ranges::find(program.variants, variant, &ProgramVariant::name);
  if (found == program.variants.end() || !found->hasCalls()) return;
  QStringList functions;
  for (const ProgramLaunch& step : found->launches) {
    if (step.call && !fault.line) fault.line = step.line;
    if (step.call && !functions.contains(step.kernel)) functions << step.kernel;
  }
  const QString calls = "call of " + functions.join(" or ");
  fault.machine = false;
  fault.message.replace("A kernel was", "The " + calls + ", or a kernel, was");
  if (!fault.timeout) fault.message += " The " + calls + " may have ended it.";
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
  const auto take = [this, machine, done = std::move(done)](const Outcome<DriverSurvey>& outcome) {
    idle_.start();
    const Result<DriverSurvey> answer = answerIn(outcome, lostWorker);
    DriverSurvey found = answer ? *answer : DriverSurvey{.problem = answer.error()};
    found.machine = machine;
    // A driver that crashes or hangs still leaves the simulator.
    found.unreachable = !outcome && !machine.isEmpty() &&
                        outcome.error().kind != WorkerFailure::Kind::Ended &&
                        outcome.error().kind != WorkerFailure::Kind::TimedOut;
    for (DeviceInfo& gpu : found.gpus) gpu.machine = machine;
    done(found);
  };
  worker_.call(requests::SurveyDriver{withCupti}, {kStartLimit}, take);
}

template <class Request>
void DeviceClient::ask(const Request& request, const CallOptions& options,
                       std::function<void(const Result<typename Request::Answer>&)> done,
                       std::function<void(const typename Request::Update&)> onUpdate) {
  const auto take = [this,
                     done = std::move(done)](const Outcome<typename Request::Answer>& outcome) {
    if (outcome && !outcome->usable) worker_.retire();
    done(answerIn(outcome, lostWorker));
  };
  worker_.call(request, options, take, std::move(onUpdate));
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
  if (!worker_.busy()) worker_.call(requests::OpenDevice{device.id}, {kStartLimit}, nullptr);
}

void DeviceClient::open(const DeviceInfo& device, std::function<void(const Result<void>&)> done) {
  Link::wake(device.machine);
  useDevice(device);
  ask(requests::OpenDevice{device.id}, {kStartLimit},
      [done = std::move(done)](const Result<requests::Nothing>& opened) {
        done(opened ? Result<void>() : tl::unexpected(opened.error()));
      });
}

void DeviceClient::run(const DeviceInfo& device, RunRequest request, Listener listener) {
  Link::wake(device.machine);
  useDevice(device);
  stopReadingCounters();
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
  referenceNotes_.clear();
  if (references_) references_->cancel();
  if (const Result<void> permitted = checkPermission(request_.program, request_.settings);
      !permitted) {
    worker_.withdraw<requests::Run>();
    result_.problem = permitted.error();
    finish(RunStage::Finished);
    return;
  }
  if (PythonReferences::areNeededBy(request_)) {
    findReferences();
  } else {
    send();
  }
  tell();
}

void DeviceClient::findReferences() {
  worker_.withdraw<requests::Run>();
  if (!references_) references_ = std::make_unique<PythonReferences>(worker_);
  const auto working = [this](const QString& function, qint64 seconds, const QString& caseName) {
    result_.apply({.stage = function.isEmpty() ? RunStage::Preparing : RunStage::Python,
                   .caseName = caseName});
    result_.currentFunction = function;
    result_.functionSeconds = seconds;
    tell();
  };
  const auto done = [this](const Program& program, const QStringList& notes) {
    // Questions about the run then find the results too, and never run Python.
    result_.request.program = request_.program = program;
    referenceNotes_ = notes;
    send();
    tell();
  };
  const auto failed = [this](const Problem& problem) {
    result_.problem = problem;
    finish(RunStage::Finished);
  };
  references_->start(request_, result_.device,
                     {working, done, failed, [this](const WorkerFailure& failure) {
                        blame(failure);
                        finish(RunStage::Finished);
                      }});
}

void DeviceClient::tell() {
  // Copies, since the listener may start another run.
  const RunResult result = result_;
  const Listener listener = result.busy() ? listener_ : std::exchange(listener_, nullptr);
  listener(result);
}

void DeviceClient::stop() {
  worker_.stop();
  if (references_) references_->cancel();
  watch_.reset();
  if (secondPass_) secondPass_->cancel();
  if (running()) finish(RunStage::Stopped);
}

void DeviceClient::askOccupancy(const DeviceInfo& gpu, const OccupancyQuestion& question,
                                std::function<void(const Result<DriverOccupancy>&)> done) {
  useDevice(gpu);
  ask(requests::AskOccupancy{question}, {kStartLimit}, std::move(done));
}

CallOptions DeviceClient::prepareQuestion(const DeviceInfo& device, RunRequest& run) {
  Link::wake(device.machine);
  useDevice(device);
  // It may take a new worker, and a variant and its reference twice each.
  return {
      .timeLimit = kStartLimit + std::chrono::seconds(qRound64(4 * run.settings.timeLimitSeconds)),
      .files = shareFiles(run, device)};
}

void DeviceClient::examine(BufferPurpose purpose, const RunResult& run, const BufferQuery& query,
                           const std::function<void(const Result<BufferAnswer>&)>& done) {
  requests::ExamineBuffer request{run.request, query};
  CallOptions options = prepareQuestion(run.device, request.run);
  options.queue = static_cast<int>(purpose);
  ask(request, options, done);
}

void DeviceClient::readCounters(const RunResult& run, const VariantResult& variant,
                                const std::function<void(const VariantReadings&)>& onReadings,
                                const std::function<void(const Result<void>&)>& done) {
  requests::ReadCounters request{run.request, variant.name,
                                 variant.timing ? variant.timing->median() : 0};
  CallOptions options = prepareQuestion(run.device, request.run);
  options.grace = kCountersGrace;
  ask(
      request, options,
      [done](const Result<requests::Nothing>& read) {
        done(read ? Result<void>() : tl::unexpected(read.error()));
      },
      onReadings);
}

void DeviceClient::measure(const DeviceInfo& gpu, const QByteArray& image,
                           const std::function<void(const Result<Ceilings>&)>& listener) {
  Link::wake(gpu.machine);
  useDevice(gpu);
  ask(requests::MeasureCeilings{gpu.id, gpu.name, image}, {kStartLimit}, listener, listener);
}

void DeviceClient::askWhetherShared(std::function<void(bool)> done) {
  watch_.distrustUtilisation();
  watch_.conclude(worker_.processId(),
                  [this, done = std::move(done)] { done(watch_.conditionsOf({}).shared == true); });
}

void DeviceClient::send() {
  lastWords_.reset();
  result_.apply({RunStage::Starting});
  requests::Run sent{request_};
  const QStringList files = shareFiles(sent.run, result_.device);
  worker_.call(sent, {kStartLimit, kSupersededRunGrace, files},
               std::bind_front(&DeviceClient::onAnswer, this),
               std::bind_front(&DeviceClient::onUpdate, this));
}

std::chrono::milliseconds DeviceClient::limitFor(RunStage stage) const {
  const std::chrono::milliseconds limit(qRound64(limitSecondsIn(stage, request_.settings) * 1000));
  // The limit is for the user's kernels, not for loading code or starting the profiler. The
  // simulator keeps the limit itself, and can say more than that time ran out.
  const bool exact = stage == RunStage::Running && !result_.device.simulated;
  return exact ? limit : limit + 5s;
}

void DeviceClient::onUpdate(RunUpdate update) {
  if (!update.progress) qCDebug(logging::job) << enumName(update.stage) << update.variant;
  // Filling, checking and sustained runs may take any time, for as long as they get on.
  if (!update.progress || isOwnWork(update.stage) || update.stage == RunStage::Sustaining)
    worker_.extend(limitFor(update.stage));
  if (update.stage == RunStage::Timing && request_.depth == RunDepth::Settled)
    watch_.sampleThrottling(update.variant);
  if (update.lastWords) lastWords_ = update.lastWords;
  watch_.followLoad(update);
  if (update.result && update.result->ranToItsEnd() && update.result->failedCase.isEmpty())
    update.result->notes += referenceNotes_;
  result_.apply(update);
  tell();
}

void DeviceClient::blame(const WorkerFailure& failure) {
  const bool ended = failure.kind == WorkerFailure::Kind::Ended;
  const std::optional<Fault> lastWords = std::exchange(lastWords_, std::nullopt);
  result_.lostAWorker |= ended && !lastWords;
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
  blameCalls(fault, request_.program, result_.currentVariant);
  if (lastWords) fault = *lastWords;
  if (result_.stage == RunStage::Comparing && request_.baseline) {
    result_.variant(result_.currentVariant).comparison = {.pinned = request_.baseline->pinned,
                                                          .failure = fault.message};
    return;
  }
  if (result_.stage == RunStage::Counting) {
    fault.message = "The counters could not be read. " + fault.message;
    fault.machine = true;
  }
  for (const QString& name : preparing ? request_.variants : QStringList{result_.currentVariant}) {
    result_.variant(name).add(fault);
    result_.variant(name).calls |= fault.line.has_value();
    if (!result_.currentCase.isEmpty()) result_.variant(name).blameCase(result_.currentCase);
  }
}

void DeviceClient::onAnswer(const Outcome<requests::Nothing>& outcome) {
  result_.problem = outcome ? outcome->problem : std::nullopt;
  if (!outcome) blame(outcome.error());
  const bool lost = !outcome || !outcome->usable;
  if (lost) worker_.retire();

  const qsizetype reported = request_.variants.removeIf([&](const QString& name) {
    const auto found = std::ranges::find(result_.variants, name, &VariantResult::name);
    return found != result_.variants.end() && !awaitsLastSteps(*found, request_);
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
  for (VariantResult& variant : result_.variants) {
    if (lacksTotals(variant, request_) && request_.program.requiresCounters(false)) {
      variant.add({.message = "The GPU was lost before its counters were read, so the require "
                              "lines on them were not checked.",
                   .warning = true});
    }
  }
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

}  // namespace kernelpad

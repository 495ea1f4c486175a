#include "core/engine/execute/runner.h"

#include "core/base/units.h"
#include "core/engine/execute/buffer_answer.h"
#include "core/engine/execute/cases.h"
#include "core/engine/execute/counter_collection.h"
#include "core/engine/execute/launch_check.h"
#include "core/engine/execute/requirements.h"
#include "core/engine/execute/sustained_loop.h"
#include "core/engine/execute/timing_loop.h"
#include "core/engine/execute/trial.h"
#include "core/engine/execute/view_check.h"

namespace kernelpad {
namespace {

constexpr const char* kLacksCooperative =
    "A kernel of this variant calls grid.sync(), so its launch line must end in cooperative.";

Fault atLaunch(Fault fault, const ProgramLaunch& declared) {
  if (fault.line) return fault;
  fault.line = declared.line;
  fault.message =
      (declared.call ? "Call of " : "Launch of ") + declared.kernel + ": " + fault.message;
  return fault;
}

Attempt<qsizetype> indexOfVariant(const Program& program, const QString& name) {
  const auto found = std::ranges::find(program.variants, name, &ProgramVariant::name);
  if (found == program.variants.end())
    return fault(Fault::Kind::Other, "There is no variant named " + name + '.');
  return found - program.variants.begin();
}

}  // namespace

Runner::Runner(Device& device, RunRequest request, RunListener listener,
               std::function<bool()> superseded)
    : device_(device),
      request_(std::move(request)),
      listener_(std::move(listener)),
      superseded_(std::move(superseded)),
      pacing_{.progress = [this](double share) { listener_({stage_, variant_, share}); },
              .limitSeconds = request_.settings.timeLimitSeconds,
              .lastWords =
                  [this](const Fault& fault) {
                    listener_({.stage = stage_, .variant = variant_, .lastWords = fault});
                  }} {}

/// On a GPU, freeing and allocating again is a good part of the wait after an edit. The simulator
/// starts afresh unless asked, so that its addresses do not depend on what ran before.
Workspace::Reusable Runner::takeOver(Runner& earlier) const {
  const RunRequest& before = earlier.request_;
  Workspace::Reusable reusable;
  if (!earlier.prepared_ || !device_.usable()) return reusable;
  const bool onGpu = !device_.info().simulated;
  // What Python gives is not in the key, but each of its results has a file of its own.
  const bool sameContents =
      before.program.contentsKey == request_.program.contentsKey &&
      std::ranges::equal(before.program.storage, request_.program.storage, {},
                         &ProgramStorage::wantedFile, &ProgramStorage::wantedFile);
  const bool sameSeed = before.settings.seed == request_.settings.seed;
  if (sameContents && sameSeed) reusable.references = earlier.workspace_.keptReferences();
  if (onGpu && before.program.support == request_.program.support)
    reusable.support = earlier.workspace_.takeSupport();
  // Only the buffers of a checked run have guard bands.
  if (before.depth == RunDepth::Launched || request_.depth == RunDepth::Launched || !sameContents)
    return reusable;
  reusable.filled = request_.reusesContents && !earlier.anyFailed_ && sameSeed;
  if (onGpu || reusable.filled) reusable.buffers = std::move(earlier.workspace_.buffers());
  return reusable;
}

void Runner::run(std::unique_ptr<Runner> earlier) {
  Workspace::Reusable reused = earlier ? takeOver(*earlier) : Workspace::Reusable();
  earlier.reset();
  if (const Attempt<void> prepared = prepare(std::move(reused)); !prepared) {
    for (const QString& name : request_.variants) {
      VariantResult result{name};
      result.add(withAdvice(prepared.error()));
      listener_({stage_, name, std::nullopt, result});
    }
    return;
  }
  const QList<ProgramVariant>& variants = request_.program.variants;
  for (qsizetype index = 0; index < variants.size() && device_.usable() && !superseded_();
       ++index) {
    const bool requested = request_.variants.contains(variants[index].name);
    if (requested || (index == 0 && needsReference())) runVariant(index, requested);
  }
  baseline_.reset();
  cases_.clear();
  for (const auto& [result, trial] : std::exchange(toSustain_, {})) sustain(result, trial);
  if (!request_.wantsTotals()) return;
  for (const auto& [index, microseconds] : timed_.toStdMap()) {
    if (device_.usable() && !superseded_()) readTotals(index, microseconds);
  }
}

void Runner::enter(RunStage stage) {
  stage_ = stage;
  listener_({stage_, variant_});
}

Attempt<void> Runner::prepare(Workspace::Reusable reused) {
  enter(RunStage::Preparing);
  KERNELPAD_TRY(
      workspace_.prepare({request_.depth != RunDepth::Launched, nullptr, std::move(reused)}));
  prepared_ = true;
  RunUpdate update{stage_};
  for (const Buffer& buffer : workspace_.buffers()) update.buffers.append(buffer.info());
  listener_(update);
  return {};
}

bool Runner::needsReference() const {
  const Program& program = request_.program;
  return request_.compareWithFirst && request_.depth != RunDepth::Launched &&
         request_.variants != QStringList{program.variants.first().name} &&
         !program.hasExpectations();
}

/// With `expect` lines no verdict rests on the reference. No variant is run to be one, and one that
/// is wrong would only cast doubt on those that are right.
bool Runner::isReference(qsizetype index, const VariantResult& result) const {
  const QList<ProgramVariant>& variants = request_.program.variants;
  if (!request_.program.hasExpectations()) return index == 0 && needsReference();
  if (!reference_.isEmpty()) return reference_ == variant_;
  return !result.failed() && std::any_of(variants.begin() + index + 1, variants.end(),
                                         [this](const ProgramVariant& later) {
                                           return request_.variants.contains(later.name);
                                         });
}

void Runner::runVariant(qsizetype index, bool requested) {
  variant_ = request_.program.variants[index].name;
  VariantResult result{variant_};
  result.workBytes = workspace_.amount("work bytes");
  result.workFlops = workspace_.amount("work flops");
  const auto report = [&](const Attempt<void>& step) {
    if (!step) result.add(withAdvice(step.error()));
    anyFailed_ = anyFailed_ || result.failed();
    result.strict = requested && request_.settings.strict;
    if (requested || result.failed()) listener_({stage_, variant_, std::nullopt, result});
  };
  const bool sustains =
      request_.settings.sustainedSeconds > 0 && request_.depth < RunDepth::Checked;
  if (sustains && device_.sampler() == nullptr)
    result.notes.append("The simulator has no times, so nothing was run back to back.");
  report(check(index, result).and_then([&] { return checkLaterCalls(index, result); }).map([&] {
    checkCases(index, result);
  }));
  const bool ran = result.ranToItsEnd() && device_.usable();
  if (!requested || !ran || device_.sampler() == nullptr || request_.depth >= RunDepth::Checked)
    return;

  held_.reset();
  enter(RunStage::Timing);
  const Attempt<Trial> trial = trialOf(workspace_, index, request_.settings);
  const Attempt<void> timed = trial.and_then([this](const Trial& each) { return time(each); });
  if (!timed) report(timed);
  if (timed && !result.calls) timed_[index] = runMilliseconds_ * 1000;
  if (timed && request_.baseline && !result.failed()) compare(*trial);
  if (timed && sustains && !result.failed()) toSustain_.append({result, *trial});
}

void Runner::sustain(VariantResult result, const Trial& trial) {
  if (!device_.usable() || superseded_()) return;
  variant_ = result.name;
  held_.reset();
  enter(RunStage::Checking);
  const SustainedLoop loop{
      *device_.sampler(), request_.settings.sustainedSeconds, !result.output.isEmpty(), superseded_,
      [this](std::optional<double> share, const std::optional<Sustained>& soFar) {
        listener_({.stage = stage_, .variant = variant_, .progress = share, .sustained = soFar});
      }};
  const Attempt<void> ran = workspace_.reset(false).and_then([&] {
    enter(RunStage::Sustaining);
    return loop.run(trial);
  });
  if (ran) return;
  result.add(ran.error());
  anyFailed_ = true;
  listener_({stage_, variant_, std::nullopt, result});
}

/// A simulated launch that is too large is told which size to reduce.
Fault Runner::withAdvice(Fault fault) const {
  QStringList lets;
  bool lacksCooperative = false;
  for (const ProgramVariant& variant : request_.program.variants) {
    if (!variant_.isEmpty() && variant.name != variant_) continue;
    for (const ProgramLaunch& launch : variant.launches) {
      lets += launch.sizedBy;
      lacksCooperative = lacksCooperative || launch.lacksCooperative();
    }
  }
  lets.removeDuplicates();
  // A GPU only says that the kernel trapped.
  if (fault.kind == Fault::Kind::Other && !device_.usable() && lacksCooperative)
    fault.message += QString(' ') + kLacksCooperative;
  if (fault.tooLarge && !lets.isEmpty()) {
    fault.message += QString(" Reduce \"let %1\", as in: let %2 = simulated ? SMALL : LARGE")
                         .arg(lets.join("\" or \"let "), lets.first());
  }
  return fault;
}

/// Every way to a call leads through here, that of a baseline or of a question too.
Attempt<void> Runner::admitCall(Workspace& workspace, const ProgramLaunch& line) const {
  if (!request_.settings.hostCode)
    return tl::unexpected(
        faultInCall(line, "is host code, which needs --host or a trusted folder"));
  if (workspace.calls() == nullptr)
    return tl::unexpected(faultInCall(line, "cannot run on this device"));
  return workspace.calls()->admit(line).map_error(
      [&](const Fault& fault) { return atLaunch(fault, line); });
}

Attempt<void> Runner::admit(Workspace& workspace, qsizetype index) const {
  KERNELPAD_TRY(workspace.takeInHand(index));
  const auto sizesOfLaunch = [](const Launch& launch) {
    return std::tuple(launch.grid, launch.block, launch.dynamicSharedBytes, launch.cluster);
  };
  // The last launch of each line, as most turns of a loop are alike.
  QHash<const ProgramLaunch*, Launch> passed;
  for (const Launch& launch : workspace.workloadOf(index).launches()) {
    const auto earlier = passed.constFind(launch.declared);
    if (earlier != passed.constEnd() && sizesOfLaunch(*earlier) == sizesOfLaunch(launch)) continue;
    const auto checked =
        launch.isCall()
            ? admitCall(workspace, *launch.declared)
            : launch.module->kernel(launch.symbol).and_then([&](const KernelLimits& kernel) {
                return checkLaunch(launch, kernel, device_.info());
              });
    if (!checked) return tl::unexpected(atLaunch(checked.error(), *launch.declared));
    passed[launch.declared] = launch;
  }
  return {};
}

/// Runs the variant from the start. The faults go into `result`.
Attempt<Observation> Runner::observe(qsizetype index, bool secondPoison, VariantResult& result) {
  if (std::exchange(buffersUsed_, true)) KERNELPAD_TRY(workspace_.reset(secondPoison));
  enter(RunStage::Running);
  QElapsedTimer timer;
  timer.start();
  Observation observation = device_.observe(workspace_.workloadOf(index), pacing_);
  runMilliseconds_ = millisecondsOn(timer);
  enter(RunStage::Checking);
  for (Fault found : std::as_const(observation.faults)) {
    if (found.warning && secondPoison) continue;  // the first run has told of it
    if (found.instant) found.message += workspace_.plannedOf(index).placeOf(found.instant->launch);
    result.add(withAdvice(
        observation.failedLaunch != nullptr ? atLaunch(found, *observation.failedLaunch) : found));
  }
  return observation;
}

/// On what the buffers hold, and as a part of the check.
Attempt<void> Runner::launchAgain(qsizetype index) {
  enter(RunStage::Checking);
  const QList<Fault> faults = device_.observe(workspace_.workloadOf(index), ownPacing_).faults;
  const auto error = std::ranges::find(faults, false, &Fault::warning);
  return error == faults.end() ? Attempt<void>() : tl::unexpected(*error);
}

Attempt<void> Runner::check(qsizetype index, VariantResult& result, bool despiteFaults) {
  held_.reset();
  result.calls = request_.program.variants[index].hasCalls();
  // Loading a library is this variant's doing, and no part of a run's time limit.
  if (result.calls) enter(RunStage::Checking);
  KERNELPAD_TRY(admit(workspace_, index));
  checkUseOfViews(workspace_.workloadOf(index), result);
  if (result.failed()) return {};
  const Attempt<Observation> observation = observe(index, false, result);
  KERNELPAD_TRY(observation);
  // After any cooperative launch in the same process, a GPU no longer traps.
  if (result.ranToItsEnd() && std::ranges::any_of(request_.program.variants[index].launches,
                                                  &ProgramLaunch::lacksCooperative))
    result.add({.message = kLacksCooperative, .warning = true});
  result.notes += workspace_.loadingNotes();
  result.output = QString::fromUtf8(observation->output.left(kMostOutputBytes));
  if (observation->output.size() > kMostOutputBytes)
    result.notes.append("The output is cut at " + units::bytes(kMostOutputBytes) + '.');
  if (observation->outputLost)
    result.notes.append(
        "The GPU's printf buffer is limited, so some of the output may be missing.");
  const auto ends = [&] { return result.failed() && !despiteFaults; };
  if (ends() || request_.depth == RunDepth::Launched) return {};
  result.profile = observation->profile;
  if (result.calls && device_.info().simulated)
    result.notes.append("The simulator keeps no counts for a variant with a call.");
  if (!result.output.isEmpty() && device_.sampler() != nullptr && !result.calls)
    result.notes.append("The time includes the cost of printf.");

  auto check = std::make_unique<VariantCheck>(workspace_, search_, workspace_.workloadOf(index));
  const Attempt<bool> suspects = check->markPoisoned();
  KERNELPAD_TRY(suspects);
  if (*suspects) {
    const Attempt<Observation> again = observe(index, true, result);
    KERNELPAD_TRY(again);
    if (ends()) return {};
    // The counts must be those of the run whose values are judged.
    if (again->profile) result.profile = again->profile;
    KERNELPAD_TRY(check->confirmPoisoned());
  }
  if (!result.failed()) {
    KERNELPAD_TRY(check->judge(result, reference_ == variant_ ? QString() : reference_,
                               [this, index] { return launchAgain(index); }));
    if (!device_.usable()) return {};
    if (isReference(index, result)) {
      KERNELPAD_TRY(check->keepAsReference());
      reference_ = variant_;
    }
  }
  held_ = std::move(check);
  return {};
}

/// A function may do other work once it has set itself up, and that is the work which is timed.
Attempt<void> Runner::checkLaterCalls(qsizetype index, VariantResult& result) {
  if (!result.calls || result.failed() || device_.sampler() == nullptr ||
      request_.depth == RunDepth::Launched || !device_.usable())
    return {};
  VariantResult later{
      .name = variant_, .workBytes = result.workBytes, .workFlops = result.workFlops};
  Attempt<void> checked = check(index, later);
  if (checked && !later.failed()) return {};
  result = later;
  result.notes.prepend(
      "The first run passed, and this is the second. The function keeps something from one call to "
      "the next.");
  return checked;
}

VariantResult Runner::checkAsCase(qsizetype index) {
  VariantResult result{variant_ = request_.program.variants[index].name};
  const Attempt<void> ready = prepared_ ? Attempt<void>() : prepare({});
  const Attempt<void> checked = ready.and_then([&] { return check(index, result); });
  if (!checked) result.add(withAdvice(checked.error()));
  return result;
}

void Runner::checkCases(qsizetype index, VariantResult& result) {
  if (result.failed() || request_.depth == RunDepth::Launched) return;
  CaseTally tally(result);
  for (qsizetype at = 0; at < request_.program.cases.size() && !result.failed(); ++at) {
    if (superseded_() || !device_.usable()) {
      result.add({.message = "The run ended before every case was checked.", .machine = true});
      return;
    }
    const RunRequest request = requestForCase(request_, at);
    const QString name = request.program.caseName;
    const auto forward = [this, name](const RunUpdate& update) {
      listener_({.stage = update.stage,
                 .variant = variant_,
                 .progress = update.progress,
                 .caseName = name,
                 .lastWords = update.lastWords});
    };
    std::unique_ptr<Runner>& runner = cases_[at];
    if (!runner) runner = std::make_unique<Runner>(device_, request, forward, superseded_);
    tally.add(name, runner->checkAsCase(index));
    // Many large cases would not fit at once. One that holds a reference must stay, though.
    constexpr qint64 kMostKeptBytes = 64 << 20;
    qint64 bytes = 0;
    for (const Buffer& buffer : runner->workspace_.buffers()) bytes += buffer.bytes();
    if (!runner->prepared() || (bytes > kMostKeptBytes && !needsReference())) runner.reset();
  }
  tally.finish();
}

Attempt<void> Runner::time(const Trial& trial) {
  const TimingLoop loop{*device_.sampler(), runMilliseconds_, superseded_,
                        [this](const std::optional<Timing>& timing) {
                          listener_({.stage = stage_, .variant = variant_, .timing = timing});
                        }};
  return request_.depth == RunDepth::Rough ? loop.runRoughly(trial) : loop.runUntilSettled(trial);
}

Attempt<Trial> Runner::baselineTrial(const QString& variant) {
  const Program& program = request_.baseline->program;
  const Attempt<qsizetype> index = indexOfVariant(program, variant);
  KERNELPAD_TRY(index);
  if (!baseline_) {
    auto prepared =
        std::make_unique<Workspace>(device_, program, ownPacing_, request_.settings.seed);
    KERNELPAD_TRY(prepared->prepare({.checked = false, .sharedWith = &workspace_}));
    baseline_ = std::move(prepared);
  }
  return freshTrial(*baseline_, *index);
}

Attempt<Trial> Runner::freshTrial(Workspace& workspace, qsizetype index) {
  held_.reset();
  buffersUsed_ = true;
  KERNELPAD_TRY(admit(workspace, index));
  KERNELPAD_TRY(workspace.reset(false));
  const Observation observation = device_.observe(workspace.workloadOf(index), pacing_);
  if (!observation.faults.isEmpty()) return tl::unexpected(observation.faults.first());
  return trialOf(workspace, index, request_.settings);
}

void Runner::readTotals(qsizetype index, double microseconds) {
  variant_ = request_.program.variants[index].name;
  enter(RunStage::Counting);
  const Attempt<Trial> trial = freshTrial(workspace_, index);
  const VariantReadings readings =
      trial ? CounterCollection{*device_.counters(), microseconds, superseded_}.readTotals(*trial)
            : VariantReadings{.refusal = Problem{.message = trial.error().message}};
  listener_({.stage = stage_,
             .variant = variant_,
             .readings = readings,
             .unmet = unmetByCounters(workspace_, readings.total())});
}

Attempt<void> Runner::readCounters(const QString& variant, double microseconds,
                                   const std::function<void(const VariantReadings&)>& tell) {
  const Attempt<qsizetype> index = indexOfVariant(request_.program, variant);
  KERNELPAD_TRY(index);
  if (request_.program.variants[*index].hasCalls())
    return fault(Fault::Kind::Unsupported, "No counters are read for a variant with a call.");
  if (!prepared_) KERNELPAD_TRY(prepare({}));
  const Attempt<Trial> trial = freshTrial(workspace_, *index);
  KERNELPAD_TRY(trial);
  Workspace reloaded(device_, request_.program, ownPacing_, request_.settings.seed);
  const auto load = [&] {
    return reloaded.prepare({.checked = false, .sharedWith = &workspace_}).and_then([&] {
      return freshTrial(reloaded, *index);
    });
  };
  CounterCollection{*device_.counters(), microseconds, superseded_}.readAll(*trial, load, tell);
  return {};
}

void Runner::compare(const Trial& trial) {
  const Baseline& baseline = *request_.baseline;
  const QString other = baseline.variants.contains(variant_)
                            ? variant_
                            : baseline.variants.value(baseline.orFastest ? 0 : -1);
  if (other.isEmpty() || superseded_() ||
      (!baseline.pinned && runMilliseconds_ > Baseline::kLongestUnaskedMilliseconds))
    return;
  enter(RunStage::Comparing);
  const Attempt<Comparison> compared = baselineTrial(other).and_then([&](const Trial& earlier) {
    return timeInTurn({workspace_, trial}, {*baseline_, earlier}, [this] {
      enter(RunStage::Comparing);
      return !superseded_();
    });
  });
  Comparison comparison = compared ? *compared : Comparison{.failure = compared.error().message};
  comparison.variant = other;
  comparison.pinned = baseline.pinned;
  listener_({.stage = stage_, .variant = variant_, .comparison = comparison});
}

Attempt<QList<Launch>> Runner::rewind(const QString& variant) {
  const Attempt<qsizetype> index = indexOfVariant(request_.program, variant);
  KERNELPAD_TRY(index);
  if (request_.program.variants[*index].hasCalls())
    return fault(Fault::Kind::Unsupported, "No warp can be followed in a variant with a call.");
  if (!prepared_) KERNELPAD_TRY(prepare({}));
  KERNELPAD_TRY(admit(workspace_, *index));
  held_.reset();
  buffersUsed_ = true;
  KERNELPAD_TRY(workspace_.reset(false));
  return workspace_.workloadOf(*index).launches();
}

Attempt<BufferAnswer> Runner::answer(const BufferQuery& query) {
  const Attempt<qsizetype> index = indexOfVariant(request_.program, query.variant);
  KERNELPAD_TRY(index);
  if (!prepared_) KERNELPAD_TRY(prepare({}));
  const auto hold = [this](qsizetype variant) {
    VariantResult dropped{variant_ = request_.program.variants[variant].name};
    return check(variant, dropped, true);
  };
  if (!held_ || variant_ != query.variant) {
    if (*index > 0 && reference_.isEmpty() && needsReference()) KERNELPAD_TRY(hold(0));
    KERNELPAD_TRY(hold(*index));
  }
  if (!held_) return fault(Fault::Kind::Other, "The device was lost, and the buffers with it.");
  for (const Buffer& buffer : workspace_.buffers()) {
    if (buffer.declared.name != query.buffer) continue;
    return held_->marksOf(buffer).and_then(
        [&](const Allocation* marks) { return answerQuery({device_, buffer, marks}, query); });
  }
  return fault(Fault::Kind::Other, "There is no buffer named " + query.buffer + '.');
}

}  // namespace kernelpad

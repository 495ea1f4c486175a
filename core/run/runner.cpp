#include "core/run/runner.h"

#include <QElapsedTimer>

#include "core/base/units.h"
#include "core/run/launch_check.h"
#include "core/run/settling.h"
#include "core/run/variant_check.h"

namespace kernelpad {
namespace {

double millisecondsOn(const QElapsedTimer& timer) {
  return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

class Runner {
 public:
  Runner(Device& device, const RunRequest& request, const RunListener& listener)
      : device_(device),
        request_(request),
        listener_(listener),
        pacing_{[this](double share) { listener_({stage_, variant_, share}); },
                request.settings.timeLimitSeconds} {}

  void run() {
    enter(RunStage::Preparing);
    if (const Attempt<void> prepared = workspace_.prepare(); !prepared) {
      for (const QString& name : request_.variants) {
        VariantResult result{name};
        result.add(withAdvice(prepared.error()));
        listener_({stage_, name, std::nullopt, result});
      }
      return;
    }
    const QList<ProgramVariant>& variants = request_.program.variants;
    const bool needsReference =
        request_.compareWithFirst && request_.variants != QStringList{variants.first().name} &&
        std::ranges::none_of(request_.program.storage, [](const ProgramStorage& storage) {
          return storage.expectLine.has_value();
        });
    for (qsizetype index = 0; index < variants.size() && device_.usable(); ++index) {
      const bool isReference = needsReference && index == 0;
      const bool requested = request_.variants.contains(variants[index].name);
      if (requested || isReference) runVariant(index, isReference, requested);
    }
  }

 private:
  void enter(RunStage stage) {
    stage_ = stage;
    listener_({stage_, variant_});
  }

  void runVariant(qsizetype index, bool isReference, bool requested) {
    variant_ = request_.program.variants[index].name;
    VariantResult result{variant_};
    result.workBytes = workspace_.workBytes();
    result.workFlops = workspace_.workFlops();
    const auto report = [&](const Attempt<void>& step) {
      if (!step) result.add(withAdvice(step.error()));
      if (requested || result.failed()) listener_({stage_, variant_, std::nullopt, result});
    };
    report(check(index, isReference, result));

    const bool ran = result.verdict != Verdict::Fault && result.verdict != Verdict::Timeout;
    if (!requested || !ran || device_.sampler() == nullptr) return;
    if (const Attempt<void> timed = time(index); !timed) report(timed);
  }

  /// A simulated launch that is too large is told which size to reduce.
  Fault withAdvice(Fault fault) const {
    QStringList lets;
    for (const ProgramVariant& variant : request_.program.variants) {
      if (!variant_.isEmpty() && variant.name != variant_) continue;
      for (const ProgramLaunch& launch : variant.launches) lets += launch.sizedBy;
    }
    lets.removeDuplicates();
    if (fault.tooLarge && !lets.isEmpty()) {
      fault.message += QString(" Reduce \"let %1\", as in: let %2 = simulated ? SMALL : LARGE")
                           .arg(lets.join("\" or \"let "), lets.first());
    }
    return fault;
  }

  Attempt<void> checkLimits(qsizetype index) const {
    const QList<Launch>& launches = workspace_.launchesOf(index);
    for (qsizetype at = 0; at < launches.size(); ++at) {
      const Launch& launch = launches[at];
      const auto checked =
          launch.module->kernel(launch.symbol).and_then([&](const KernelLimits& kernel) {
            return checkLaunch(launch, kernel, device_.info());
          });
      if (!checked) return tl::unexpected(atLaunch(checked.error(), index, at));
    }
    return {};
  }

  Fault atLaunch(Fault fault, qsizetype variant, qsizetype launch) const {
    if (fault.line) return fault;
    const ProgramLaunch& declared = request_.program.variants[variant].launches[launch];
    fault.line = declared.line;
    fault.message = "Launch of " + declared.kernel + ": " + fault.message;
    return fault;
  }

  /// Runs the variant from the start. The faults go into `result`.
  Attempt<Observation> observe(qsizetype index, bool secondPoison, VariantResult& result) {
    if (std::exchange(buffersUsed_, true)) KERNELPAD_TRY(workspace_.reset(secondPoison));
    enter(RunStage::Running);
    QElapsedTimer timer;
    timer.start();
    Observation observation = device_.observe(workspace_.launchesOf(index), pacing_);
    runMilliseconds_ = millisecondsOn(timer);
    enter(RunStage::Checking);
    for (const Fault& found : std::as_const(observation.faults)) {
      if (found.warning && secondPoison) continue;  // the first run has told of it
      result.add(withAdvice(
          observation.failedLaunch ? atLaunch(found, index, *observation.failedLaunch) : found));
    }
    return observation;
  }

  Attempt<void> check(qsizetype index, bool isReference, VariantResult& result) {
    KERNELPAD_TRY(checkLimits(index));
    const Attempt<Observation> observation = observe(index, false, result);
    KERNELPAD_TRY(observation);
    result.output = QString::fromUtf8(observation->output.left(kMostOutputBytes));
    if (observation->output.size() > kMostOutputBytes) {
      result.notes.append("The output is cut at " + units::bytes(kMostOutputBytes) + '.');
    }
    if (observation->outputLost)
      result.notes.append(
          "The GPU's printf buffer is limited, so some of the output may be missing.");
    if (result.failed()) return {};
    result.profile = observation->profile;
    if (!result.output.isEmpty() && device_.sampler() != nullptr) {
      result.notes.append("The time includes the cost of printf.");
    }

    VariantCheck check(workspace_, search_, workspace_.launchesOf(index));
    const Attempt<bool> suspects = check.markPoisoned();
    KERNELPAD_TRY(suspects);
    if (*suspects) {
      KERNELPAD_TRY(observe(index, true, result));
      if (result.failed()) return {};
      KERNELPAD_TRY(check.confirmPoisoned());
    }
    KERNELPAD_TRY(check.judge(result, reference_));
    if (isReference) {
      KERNELPAD_TRY(check.keepAsReference());
      reference_ = variant_;
    }
    return {};
  }

  Attempt<Trial> makeTrial(qsizetype index) {
    Trial trial{workspace_.variableRestores(), workspace_.launchesOf(index),
                request_.settings.cache, request_.settings.method, &workspace_.support()};
    for (const Buffer& buffer : workspace_.buffers()) {
      if (!buffer.initial) continue;
      const Attempt<bool> changed = search_.changed(buffer);
      KERNELPAD_TRY(changed);
      if (*changed) trial.restores.append({buffer.live->span().address, buffer.initial->span()});
    }
    return trial;
  }

  Attempt<void> time(qsizetype index) {
    enter(RunStage::Timing);
    const Attempt<Trial> trial = makeTrial(index);
    KERNELPAD_TRY(trial);
    Settling settling(runMilliseconds_);
    std::optional<TimingMethod> method;
    while (const int count = settling.nextBatch()) {
      QElapsedTimer timer;
      timer.start();
      Attempt<Timing> timing = device_.sampler()->sample(*trial, count);
      KERNELPAD_TRY(timing);
      // Samples of two methods do not mix.
      if (method && method != timing->method) settling = Settling(runMilliseconds_);
      method = timing->method;
      settling.add(timing->microseconds, millisecondsOn(timer));

      timing->microseconds = settling.samples();
      timing->settled = settling.settled();
      timing->finished = settling.nextBatch() == 0;
      listener_({stage_, variant_, std::nullopt, std::nullopt,
                 settling.samples().isEmpty() ? std::nullopt : std::optional(*timing)});
    }
    return {};
  }

  Device& device_;
  const RunRequest& request_;
  const RunListener& listener_;
  const Pacing pacing_;
  Workspace workspace_{device_, request_, pacing_};
  BufferSearch search_{workspace_};

  RunStage stage_ = RunStage::Starting;
  QString variant_;
  /// The variant that later ones are compared with, once it has run.
  QString reference_;
  bool buffersUsed_ = false;
  double runMilliseconds_ = 0;
};

}  // namespace

void runExperiment(Device& device, const RunRequest& request, const RunListener& listener) {
  Runner(device, request, listener).run();
}

}  // namespace kernelpad

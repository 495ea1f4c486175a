#include "core/jobs/diagnosis_job.h"

#include "core/base/logging.h"
#include "core/hardware/sim_info.h"
#include "core/ipc/compile_client.h"
#include "core/jobs/permission.h"
#include "core/report/diagnoses.h"
#include "core/report/phrases.h"

namespace kernelpad {
namespace {

bool wantsDiagnosis(const VariantResult& variant) {
  return variant.ranToItsEnd() && !variant.calls && (variant.timing || variant.profile) &&
         !(variant.diagnosis && variant.diagnosis->finished);
}

}  // namespace

struct DiagnosisJob::Helpers {
  CompileClient compiler;
  DeviceClient simulator;
};

/// One run's diagnoses. The GPU reads one variant at a time while the code is disassembled, and the
/// simulator then takes those that the counters were not enough for.
class DiagnosisJob::Work : public std::enable_shared_from_this<Work> {
 public:
  Work(DiagnosisJob& job, RunReport report, Listener listener)
      : job_(job),
        report_(std::move(report)),
        run_(report_.run.value_or(RunResult())),
        listener_(std::move(listener)) {}

  void start(const QString& first) {
    for (VariantResult& variant : run_.variants) {
      if (variant.calls)
        variant.diagnosis = {.notes = {phrases::kNoCausesForCalls}, .finished = true};
      if (wantsDiagnosis(variant))
        unread_.insert(variant.name == first ? 0 : unread_.size(), variant.name);
    }
    if (run_.device.simulated || unread_.isEmpty()) {
      unjudged_ = std::exchange(unread_, {});
      conclude(report_);
      return;
    }
    disassemble();
    readNext();
  }

 private:
  /// Calls the member only while this work is still wanted.
  template <class... Arguments>
  std::function<void(const Arguments&...)> then(void (Work::*member)(const Arguments&...)) {
    return [weak = weak_from_this(), member](const Arguments&... arguments) {
      const std::shared_ptr<Work> work = weak.lock();
      if (work && work->job_.work_ == work) ((*work).*member)(arguments...);
    };
  }

  void disassemble() {
    if (report_.compilation.loadable == ImageKind::Cubin) {
      job_.helpers_->compiler.disassemble(report_.compilation, true, then(&Work::takeListing));
    } else {
      listings_ = machineProblem(
          "The driver compiled this code from PTX, so its instructions are not known.");
    }
  }

  void takeListing(const Result<QByteArray>& sass) {
    listings_ =
        sass.map([this](const QByteArray& text) { return readSass(text, report_.source.name); });
    for (const QString& variant : readings_.keys()) update(variant);
    advance();
  }

  void readNext() {
    ceilingsGaveWay_ = ceilingsGaveWay_ || job_.lease_.ceilings().measuring();
    job_.lease_.ceilings().giveWay();
    job_.lease_.client().readCounters(run_, run_.variant(unread_.first()),
                                      then(&Work::takeReadings), then(&Work::endReading));
  }

  void takeReadings(const VariantReadings& readings) {
    readings_[unread_.first()] = readings;
    update(unread_.first());
    tell(false);
  }

  void endReading(const Result<void>& how) {
    const QString variant = unread_.takeFirst();
    VariantReadings& readings = readings_[variant];
    if (!how) readings.refusal = how.error();
    update(variant);
    if (!unread_.isEmpty()) readNext();
    advance();
  }

  void update(const QString& variant) {
    const bool complete = listings_ && !unread_.contains(variant);
    Diagnosis diagnosis = diagnosisFromCounters(
        report_, variant, readings_[variant],
        listings_ ? listings_->value_or(QList<Listing>()) : QList<Listing>(), complete);
    if (complete && !*listings_ && !diagnosis.refusal) {
      const Problem& why = listings_->error();
      diagnosis.refusal = {
          why.cause, "Counters cannot be matched with source lines. " + why.message, why.remedy};
    }
    diagnosis.finished = diagnosis.judged();
    if (complete && !diagnosis.judged()) unjudged_ << variant;
    run_.variant(variant).diagnosis = diagnosis;
  }

  void advance() {
    if (!listings_ || !unread_.isEmpty()) {
      tell(false);
    } else if (unjudged_.isEmpty()) {
      tell(true);
    } else {
      simulated_.source = report_.source;
      simulated_.source.device = simulatorInfo();
      simulated_.source.target.clear();
      simulated_.source.buildsCalls = false;
      job_.helpers_->compiler.compile(simulated_.source, then(&Work::simulate));
      tell(false);
    }
  }

  void simulate(const Compilation& compilation) {
    simulated_.compilation = compilation;
    if (!compilation.program) {
      takeSimulation({.stage = RunStage::Finished, .problem = whyNoProgram(compilation)});
      return;
    }
    job_.helpers_->simulator.run(simulated_.source.device,
                                 {.program = withoutPython(*compilation.program),
                                  .settings = run_.request.settings,
                                  .variants = unjudged_,
                                  .compareWithFirst = false,
                                  .depth = RunDepth::Checked,
                                  .secondPass = false},
                                 then(&Work::takeSimulation));
  }

  void takeSimulation(const RunResult& run) {
    if (run.busy()) return;
    simulated_.run = run;
    conclude(simulated_);
  }

  void conclude(const RunReport& simulated) {
    for (const QString& variant : std::as_const(unjudged_)) {
      Diagnosis diagnosis = run_.variant(variant).diagnosis.value_or(Diagnosis());
      addSimulation(report_, simulated, variant, diagnosis);
      diagnosis.finished = true;
      run_.variant(variant).diagnosis = diagnosis;
    }
    tell(true);
  }

  /// The listener may start other work, so nothing may follow this.
  void tell(bool finished) {
    if (finished) job_.work_.reset();
    if (finished && ceilingsGaveWay_) job_.lease_.ceilings().measureWhenIdle(run_);
    listener_(run_, finished);
  }

  DiagnosisJob& job_;
  const RunReport report_;
  RunResult run_;
  const Listener listener_;
  /// The variants whose counters are still to come. The first is being read.
  QStringList unread_;
  QMap<QString, VariantReadings> readings_;
  /// Absent until the disassembler has answered.
  std::optional<Result<QList<Listing>>> listings_;
  /// Those that are left to the simulator.
  QStringList unjudged_;
  RunReport simulated_;
  bool ceilingsGaveWay_ = false;
};

DiagnosisJob::DiagnosisJob(DeviceLease& lease)
    : lease_(lease), helpers_(std::make_unique<Helpers>()) {}

DiagnosisJob::~DiagnosisJob() = default;

bool DiagnosisJob::isDue(const RunResult& run) {
  return run.stage == RunStage::Finished && !run.problem &&
         std::ranges::any_of(run.variants, wantsDiagnosis);
}

void DiagnosisJob::start(const RunReport& report, const QString& first, Listener listener) {
  qCDebug(logging::job) << "diagnosing" << report.source.name;
  cancel();
  const auto work = std::make_shared<Work>(*this, report, std::move(listener));
  work_ = work;
  work->start(first);
}

void DiagnosisJob::cancel() {
  if (std::exchange(work_, nullptr) == nullptr) return;
  lease_.client().stopReadingCounters();
  if (helpers_->simulator.running()) helpers_->simulator.stop();
}

bool DiagnosisJob::running() const { return work_ != nullptr; }

}  // namespace kernelpad

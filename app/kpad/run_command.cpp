#include "app/kpad/commands.h"
#include "app/kpad/run_follow_up.h"
#include "app/kpad/run_text.h"
#include "app/kpad/terminal.h"
#include "core/jobs/await.h"
#include "core/jobs/diagnosis_job.h"
#include "core/jobs/run_job.h"
#include "core/report/json.h"
#include "core/report/phrases.h"
#include "core/storage/stored_run.h"

namespace kernelpad::cli {
namespace {

void printProposal(const Proposal& proposal) {
  printLine(
      QString(
          "The file has no //> lines. These are a guess at how to run %1, counted from line %2:")
          .arg(proposal.kernel, QString::number(proposal.line)));
  printLine(proposal.lines.join('\n') + '\n');
}

/// Such a fault says itself what to install.
bool lacksSomething(const VariantResult& variant) {
  return std::ranges::any_of(variant.faults, [](const Fault& fault) {
    return fault.machine && fault.kind == Fault::Kind::Unsupported;
  });
}

/// `kpad run`: a RunJob, with what the flags add before and after it.
class RunCommand {
 public:
  RunCommand(const RunOptions& options, QString machine)
      : options_(options), machine_(std::move(machine)) {
    QObject::connect(&lease_, &DeviceLease::claimantChanged,
                     [this] { showProgress(lease_.claimant()); });
  }

  const RunReport& report() const { return report_; }

  void carryOut() {
    const Result<void> done =
        makeOrder().and_then(std::bind_front(&RunCommand::run, this)).and_then([this] {
          return report_.run && !report_.run->problem ? followUp() : Result<void>();
        });
    if (!done) (report_.run ? report_.run->problem : report_.compilation.problem) = done.error();
    showProgress({});
  }

 private:
  Result<RunOrder> makeOrder() {
    const Result<CompileRequest> request = makeRequest(options_.source);
    KERNELPAD_TRY(request);
    report_ = {*request};
    if (!options_.againstPath.isEmpty()) {
      const Result<StoredRun> stored = readStoredRun(options_.againstPath, Blocking::Allowed);
      KERNELPAD_TRY(stored);
      stored_ = *stored;
    }
    KERNELPAD_TRY(checkRunOutputs(options_, *request, stored_));
    // Now, so that it loads NVRTC while the driver starts.
    compiler_.prepare();
    const Result<DeviceInfo> device =
        pickDevice(needsSurvey(machine_, options_.device) ? awaitSurvey(lease_.client(), machine_)
                                                          : DriverSurvey(),
                   options_.device);
    KERNELPAD_TRY(device);
    RunOrder order{
        .source = *request, .settings = options_.settings, .variants = options_.variants};
    order.source.device = *device;
    order.source.kernel = options_.kernel;
    if (stored_) order.pinned = PinnedRun::of(*stored_, options_.againstPath);
    order.checkProgram = [this, device](const Program& program) {
      return checkFollowUps(options_, program, *device);
    };
    return order;
  }

  Result<void> run(const RunOrder& order) {
    showProgress("Compiling");
    const auto refusal = await<std::optional<Problem>>([&](const auto& done) {
      const auto end = [this, done](const RunReport& report,
                                    const std::optional<Problem>& problem) {
        report_ = report;
        done(problem);
      };
      const auto step = [end](const RunReport& report) {
        showProgress(phrases::stage(*report.run));
        if (!report.run->busy()) end(report, std::nullopt);
      };
      job_.start(order, {.ran = step, .refused = end});
    });
    restorePath(report_.compilation, options_.source);
    return refusal ? tl::unexpected(*refusal) : Result<void>();
  }

  void diagnose() {
    showProgress("Finding out why");
    DiagnosisJob job(lease_);
    *report_.run = await<RunResult>([&](const auto& done) {
      job.start(report_, {}, [done](const RunResult& run, bool finished) {
        if (finished) done(run);
      });
    });
  }

  Result<void> followUp() {
    RunResult& run = *report_.run;
    KERNELPAD_TRY(saveBuffers(options_, lease_.client(), run));
    if (options_.why) diagnose();
    lease_.client().stop();
    const Result<void> handed = handToTools(options_, lease_, run);
    for (VariantResult& variant : run.variants) {
      if (stored_ && !stored_->source)
        variant.comparison = compareWithStoredTimes(*stored_, run.device, variant);
    }
    if (lease_.ceilings().isDueFor(run)) {
      showProgress("Measuring this card's ceilings");
      // Without them the run only lacks its place on the roofline.
      std::ignore = awaitCeilings(lease_.ceilings(), run.device);
    }
    report_.assessments = job_.assess(report_);
    KERNELPAD_TRY(writeReports(options_, report_));
    KERNELPAD_TRY(handed);
    if (std::ranges::any_of(run.variants, &VariantResult::blamesMachine)) {
      return machineProblem(
          "The machine could not finish the run, so the kernel may well be right.",
          std::ranges::any_of(run.variants, lacksSomething)
              ? ""
              : "Check that it has enough free memory, and that nothing kills its processes.");
    }
    return stored_ && run.ok() ? judgeAgainstStored(run, options_.againstPath) : Result<void>();
  }

  const RunOptions& options_;
  QString machine_;
  CompileClient compiler_;
  DeviceLease lease_;
  RunJob job_{compiler_, lease_};
  std::optional<StoredRun> stored_;
  RunReport report_;
};

}  // namespace

Result<int> runCommand(const RunOptions& options, const CommonOptions& common) {
  RunCommand command(options, common.machine());
  command.carryOut();
  const RunReport& report = command.report();
  const std::optional<Problem>& problem =
      report.run ? report.run->problem : report.compilation.problem;
  if (common.asJson) {
    printJson(json::run(report));
  } else {
    if (report.compilation.proposal) printProposal(*report.compilation.proposal);
    printDiagnostics(report.compilation.diagnostics);
    if (report.run && !report.run->variants.isEmpty()) printRun(report, options.source.path);
    if (problem) printProblem(*problem);
  }
  if (report.run && report.run->ok()) return 0;
  return static_cast<int>(problem ? problem->cause : Problem::Cause::UserCode);
}

}  // namespace kernelpad::cli

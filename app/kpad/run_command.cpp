#include "app/kpad/commands.h"
#include "app/kpad/run_follow_up.h"
#include "app/kpad/run_text.h"
#include "app/kpad/terminal.h"
#include "core/jobs/await.h"
#include "core/model/blame.h"
#include "core/report/json.h"
#include "core/report/phrases.h"
#include "core/storage/ceilings_store.h"
#include "core/storage/stored_run.h"

namespace kernelpad::cli {
namespace {

/// A file with no //> lines is compiled with proposed ones after it, so that no line of it moves.
Compilation compileToRun(CompileClient& compiler, CompileRequest& request) {
  Compilation first = awaitCompile(compiler, request);
  if (!first.proposal) return first;
  Proposal proposal = *first.proposal;
  while (!request.text.isEmpty() && request.text.back().isSpace()) request.text.chop(1);
  request.text += "\n\n";
  proposal.line = static_cast<int>(request.text.count('\n')) + 1;
  request.text += proposal.lines.join('\n');
  Compilation proposed = awaitCompile(compiler, request);
  proposed.proposal = proposal;
  return proposed;
}

void printProposal(const Proposal& proposal) {
  printLine(
      QString(
          "The file has no //> lines. These are a guess at how to run %1, counted from line %2:")
          .arg(proposal.kernel, QString::number(proposal.line)));
  printLine(proposal.lines.join('\n') + '\n');
}

class RunJob {
 public:
  RunJob(const RunOptions& options, QString machine)
      : options_(options), machine_(std::move(machine)) {}

  const RunReport& report() const { return report_; }

  void carryOut() {
    const Result<void> done =
        compile().and_then([this] { return report_.compilation.program ? run() : Result<void>(); });
    if (!done) (report_.run ? report_.run->problem : report_.compilation.problem) = done.error();
    showProgress({});
  }

 private:
  Result<void> compile() {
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
    compiler_.survey([](const Result<CompilerSurvey>& /*survey*/) {});
    const Result<DeviceInfo> device = pickDevice(
        needsSurvey(machine_, options_.device) ? awaitSurvey(devices_, machine_) : DriverSurvey(),
        options_.device);
    KERNELPAD_TRY(device);
    devices_.open(*device);
    report_.source.device = *device;
    report_.source.goal = CompileGoal::Program;
    report_.source.kernel = options_.kernel;
    showProgress("Compiling");
    Compilation& compilation = report_.compilation = compileToRun(compiler_, report_.source);
    restorePath(compilation, options_.source);
    if (compilation.whyNotRunnable) return tl::unexpected(*compilation.whyNotRunnable);
    if (compilation.program && !options_.kernel.isEmpty() && !compilation.proposal)
      return usageProblem("--kernel is for a file with no //> lines.",
                          "Choose among this file's with --variant.");
    return {};
  }

  Result<void> run() {
    const DeviceInfo& device = report_.source.device;
    RunRequest request{.program = *report_.compilation.program,
                       .settings = options_.settings,
                       .variants = options_.variants};
    KERNELPAD_TRY(checkVariantNames(options_.variants, request.program.variantNames()));
    KERNELPAD_TRY(checkFollowUps(options_, request.program, device));
    if (stored_ && stored_->source && !device.simulated) KERNELPAD_TRY(addBaseline(request));
    report_.run = awaitRun(devices_, device, request,
                           [](const RunResult& run) { showProgress(phrases::stage(run)); });
    RunResult& run = *report_.run;
    if (run.problem) return {};
    KERNELPAD_TRY(saveBuffers(options_, devices_, run));
    devices_.stop();
    const Result<void> handed = handToTools(options_, run);
    for (VariantResult& variant : run.variants) {
      if (stored_ && !stored_->source)
        variant.comparison = compareWithStoredTimes(*stored_, device, variant);
    }
    report_.assessments = assess(run, occupanciesOf(report_.compilation, device), ceilings());
    KERNELPAD_TRY(writeReports(options_, report_));
    KERNELPAD_TRY(handed);
    for (const VariantResult& variant : std::as_const(run.variants)) {
      if (const auto problem = machineProblemOf(variant)) return tl::unexpected(*problem);
    }
    return stored_ && run.ok() ? judgeAgainstStored() : Result<void>();
  }

  Result<void> addBaseline(RunRequest& request) {
    CompileRequest source = *stored_->source;
    source.name = report_.source.name;
    source.device = report_.source.device;
    source.includeFolders = report_.source.includeFolders;
    source.goal = CompileGoal::Program;
    showProgress("Compiling the baseline");
    const Compilation compilation = awaitCompile(compiler_, source);
    if (!compilation.program)
      return usageProblem("The source in " + options_.againstPath + " does not compile here.",
                          whyNoProgram(compilation).message);
    // A variant that is new is no slowdown, unless every one is, as after a renaming.
    const QStringList names = stored_->variantNames();
    const bool renamed = std::ranges::none_of(
        request.program.variantNames(), [&](const QString& name) { return names.contains(name); });
    request.baseline = {*compilation.program, names, renamed};
    return {};
  }

  /// A check that could not be made must not pass for one that was.
  Result<void> judgeAgainstStored() const {
    if (report_.run->device.simulated)
      return machineProblem("--against needs a GPU, because the simulator gives no times.");
    QStringList slower;
    bool compared = false;
    for (const VariantResult& variant : report_.run->variants) {
      if (!variant.comparison) continue;
      const QString sentence =
          variant.name + ": " + phrases::againstBaseline(*variant.comparison, variant.name);
      if (!variant.comparison->failure.isEmpty()) return usageProblem(sentence);
      if (variant.comparison->change == Change::Slower) slower.append(sentence);
      compared = true;
    }
    if (!compared) return usageProblem(options_.againstPath + " has none of these variants.");
    return slower.isEmpty() ? Result<void>()
                            : tl::unexpected(Problem{Problem::Cause::UserCode, slower.join(' ')});
  }

  /// A card is measured the first time that a run needs it.
  std::optional<Ceilings> ceilings() const {
    const RunResult& run = *report_.run;
    std::optional<Ceilings> measured = rememberedCeilings(run.device);
    if (measured || !run.wantsCeilings()) return measured;
    showProgress("Measuring this card's ceilings, once");
    CeilingsClient client;
    const Result<Ceilings> fresh = awaitCeilings(client, run.device);
    return fresh ? std::optional(*fresh) : std::nullopt;
  }

  const RunOptions& options_;
  QString machine_;
  CompileClient compiler_;
  DeviceClient devices_;
  std::optional<StoredRun> stored_;
  RunReport report_;
};

}  // namespace

int runCommand(const RunOptions& options, const CommonOptions& common) {
  RunJob job(options, common.machine());
  job.carryOut();
  const RunReport& report = job.report();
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

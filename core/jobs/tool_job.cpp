#include "core/jobs/tool_job.h"

#include "core/analysis/sanitizer_log.h"
#include "core/base/units.h"
#include "core/ipc/link.h"
#include "core/ipc/shared_files.h"

namespace kernelpad {
namespace {

constexpr const char* kLogName = "kernelpad.log";
constexpr const char* kReportName = "kernelpad.ncu-rep";
/// Keeps the sanitizer off Kernelpad's own kernels. CUDA 12.2 and older know only the second.
constexpr const char* kExclusionFlag = "--kernel-name-exclude";
constexpr const char* kOldExclusionFlag = "--kernel-regex-exclude";
/// The tools slow a kernel down many times.
constexpr double kSlowDown = 12;

/// What a tool says of its own failure, or empty.
QString complaintIn(const QString& log) {
  static const QRegularExpression complaint(
      R"((?m)^(?:==ERROR==|========= (?:Error|Internal Sanitizer Error):) (?!Race|process didn't|The application)(.*)$)");
  return complaint.match(log).captured(1);
}

}  // namespace

struct ToolJob::Watched {
  /// The tool's.
  QString log;
  QByteArray report;
  /// Only its buffers and variants are set.
  RunResult run;
  /// What the tool says of its own failure, or else why the worker gave no answer; else empty.
  QString failure;
  /// The tool did not start the worker.
  bool refused = false;
};

void ToolJob::claim(const QString& sentence) {
  lease_.claim(sentence, [this] {
    endWorkers();
    lease_.release();
  });
}

void ToolJob::endWorkers() {
  finder_.stop();
  if (worker_) worker_->stop();
}

void ToolJob::findTool(QString CompilerSurvey::* tool, const QString& name, const RunResult& run,
                       const std::function<void(const QString&)>& use,
                       const std::function<void(const tl::unexpected<Problem>&)>& refuse) {
  if (run.device.simulated) {
    refuse(usageProblem(name + " needs a GPU.",
                        "The simulator makes its own checks and counts on every run."));
    return;
  }
  const QString machine = run.device.machine;
  const auto take = [=, this](const Result<CompilerSurvey>& tools) {
    endWorkers();
    if (!tools) {
      refuse(tl::unexpected(tools.error()));
    } else if ((*tools.*tool).isEmpty()) {
      const QString where = machine.isEmpty() ? "." : " on \"" + machine + "\".";
      refuse(machineProblem(name + " was not found" + where, kToolkitRemedy));
    } else {
      use(*tools.*tool);
    }
  };
  Link::wake(machine);
  finder_.survey(take, machine);
}

void ToolJob::watch(QStringList command, const RunResult& run, const QString& variant,
                    std::function<void(const Watched&)> done) {
  // With the log in a file, standard output is the protocol's alone.
  command << "--log-file" << kLogName;
  endWorkers();
  worker_.reset(
      new WorkerProcess({"device", command, {kLogName, kReportName}}, run.device.machine));
  RunRequest request = run.request;
  request.variants = QStringList{variant};
  request.depth = RunDepth::Launched;
  const QStringList files = shareFiles(request, run.device);
  const std::chrono::seconds limit(30 + qRound64(kSlowDown * request.settings.timeLimitSeconds));
  const auto watched = std::make_shared<Watched>();
  const auto conclude = [this, watched, done = std::move(done)] {
    watched->log = QString::fromUtf8(worker_->outputs().value(0));
    watched->report = worker_->outputs().value(1);
    // An empty log would pass for a clean one.
    if (worker_->outputs().isEmpty() && watched->failure.isEmpty())
      watched->failure = "its log did not come back";
    if (const QString complaint = complaintIn(watched->log); !complaint.isEmpty())
      watched->failure = complaint;
    done(*watched);
  };
  worker_->call(
      requests::Run{request}, {.timeLimit = limit, .files = files},
      [this, watched, conclude, limit](const Outcome<requests::Nothing>& outcome) {
        watched->failure =
            outcome ? outcome->problem.value_or(Problem()).message : outcome.error().reason;
        watched->refused = !outcome && outcome.error().kind == WorkerFailure::Kind::NotStarted;
        worker_->close(limit, conclude);
      },
      [watched](const RunUpdate& update) { watched->run.apply(update); });
}

void ToolJob::sanitize(RunResult run, QStringList variants,
                       std::function<void(const RunResult&, const Result<void>&)> done) {
  variants.removeIf([&](const QString& name) { return !canSanitize(run, run.variant(name)); });
  if (variants.isEmpty()) {
    done(run, {});
    return;
  }
  const QString name = variants.takeFirst();
  const auto conclude = [=, this](const Result<QList<Fault>>& findings) {
    lease_.release();
    if (!findings) {
      done(run, tl::unexpected(findings.error()));
      return;
    }
    RunResult amended = run;
    amended.variant(name).takeSanitizerFindings(*findings);
    sanitize(amended, variants, done);
  };
  const auto start = [=, this](const QString& program) {
    exclusionFlag_ = kExclusionFlag;
    sanitizeWith(program, {"memcheck", "racecheck", "synccheck"}, run, name, conclude);
  };
  claim("Running " + (run.variants.size() > 1 ? name : "it") + " again under compute-sanitizer…");
  findTool(&CompilerSurvey::computeSanitizer, "compute-sanitizer", run, start, conclude);
}

void ToolJob::sanitizeWith(const QString& program, QStringList checks, const RunResult& run,
                           const QString& variant,
                           const std::function<void(const Result<QList<Fault>>&)>& done) {
  const QString check = checks.takeFirst();
  QStringList command{program,  "--tool",       check,           "--show-backtrace",
                      "device", exclusionFlag_, "kns=kernelpad_"};
  command << "--strip-paths" << "no";
  // Without padding, an overrun of one buffer may be a valid access to the next.
  if (check == "memcheck") command << "--padding" << "16384" << "--report-api-errors" << "no";
  watch(command, run, variant, [=, this](const Watched& watched) {
    // For a flag that it lacks, it prints its usage where the worker would greet.
    if (watched.refused && std::exchange(exclusionFlag_, kOldExclusionFlag) == kExclusionFlag) {
      sanitizeWith(program, QStringList{check} + checks, run, variant, done);
      return;
    }
    const QList<Fault> faults =
        parseSanitizerLog(watched.log, run.request.program.sourceName, watched.run.buffers);
    if (faults.isEmpty() && !watched.failure.isEmpty()) {
      done(
          machineProblem(QString("compute-sanitizer's %1 failed: %2").arg(check, watched.failure)));
    } else if (faults.isEmpty() && !checks.isEmpty() &&
               std::ranges::none_of(watched.run.variants, &VariantResult::failed)) {
      sanitizeWith(program, checks, run, variant, done);
    } else {
      done(faults.isEmpty() ? watched.run.variants.value(0).faults : faults);
    }
  });
}

void ToolJob::profile(const RunResult& run, const QString& variant, bool withSource,
                      const QString& path, Blocking blocking,
                      std::function<void(const Result<void>&)> done) {
  const QStringList arguments{
      "--set=full",
      // By default it would lock the GPU's clocks, for every user of the card.
      "--clock-control=none",
      run.request.settings.cache == CacheState::Cold ? "--cache-control=all"
                                                     : "--cache-control=none",
      withSource && run.device.machine.isEmpty() ? "--import-source=yes" : "--import-source=no",
      "--kernel-name=regex:^(?!kernelpad_)", "--export", kReportName};
  const auto conclude = [=, this](const Result<QByteArray>& report) {
    lease_.release();
    done(report ? writeFile(path, *report, blocking) : tl::unexpected(report.error()));
  };
  const auto keep = [conclude](const Watched& watched) {
    QString failure = watched.failure;
    if (failure.isEmpty()) failure = watched.run.variants.value(0).faults.value(0).message;
    if (failure.isEmpty() && watched.report.isEmpty())
      failure = "it wrote no report, or one of over " +
                units::bytes(WorkerLaunch::kMostOutputBytes) + '.';
    conclude(failure.isEmpty() ? Result<QByteArray>(watched.report)
                               : machineProblem("Nsight Compute failed: " + failure));
  };
  const auto start = [=, this](const QString& program) {
    watch(QStringList{program} + arguments, run, variant, keep);
  };
  claim("Profiling it with Nsight Compute…");
  findTool(&CompilerSurvey::nsightCompute, "Nsight Compute", run, start, conclude);
}

}  // namespace kernelpad

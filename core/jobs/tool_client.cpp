#include "core/jobs/tool_client.h"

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

void ToolClient::stop() {
  finder_.stop();
  worker_.reset();
  busy_ = false;
}

void ToolClient::findTool(QString CompilerSurvey::* tool, const QString& name, const RunResult& run,
                          const std::function<void(const QString&)>& use,
                          const std::function<void(const Problem&)>& refuse) {
  if (run.device.simulated) {
    refuse({Problem::Cause::Usage, name + " needs a GPU.",
            "The simulator makes its own checks and counts on every run."});
    return;
  }
  const QString machine = run.device.machine;
  Link::wake(machine);
  busy_ = true;
  finder_.survey(
      [=, this](const Result<CompilerSurvey>& tools) {
        stop();
        const Problem missing{
            Problem::Cause::Machine,
            name + " was not found" + (machine.isEmpty() ? "." : " on \"" + machine + "\"."),
            kToolkitRemedy};
        if (tools && !(*tools.*tool).isEmpty()) {
          use(*tools.*tool);
        } else {
          refuse(tools ? missing : tools.error());
        }
      },
      machine);
}

void ToolClient::watch(QStringList command, const RunResult& run, const QString& variant,
                       std::function<void(const Watched&)> done) {
  // With the log in a file, standard output is the protocol's alone.
  command << "--log-file" << kLogName;
  worker_.reset(
      new WorkerProcess({"device", command, {kLogName, kReportName}}, run.device.machine));
  busy_ = true;
  RunRequest request = run.request;
  request.variants = QStringList{variant};
  request.depth = RunDepth::Launched;
  const QStringList files = shareFiles(request, run.device);
  const std::chrono::seconds limit(30 + qRound64(kSlowDown * request.settings.timeLimitSeconds));
  const auto watched = std::make_shared<Watched>();
  const auto conclude = [this, watched, done = std::move(done)] {
    busy_ = false;
    watched->log = QString::fromUtf8(worker_->outputs().value(0));
    watched->report = worker_->outputs().value(1);
    // An empty log would pass for a clean one.
    if (worker_->outputs().isEmpty() && watched->failure.isEmpty())
      watched->failure = "its log did not come back";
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

void ToolClient::sanitize(const RunResult& run, const QString& variant,
                          const std::function<void(const Result<QList<Fault>>&)>& done) {
  findTool(
      &CompilerSurvey::computeSanitizer, "compute-sanitizer", run,
      [=, this](const QString& program) {
        exclusionFlag_ = kExclusionFlag;
        sanitizeWith(program, {"memcheck", "racecheck", "synccheck"}, run, variant, done);
      },
      [done](const Problem& problem) { done(tl::unexpected(problem)); });
}

void ToolClient::sanitizeWith(const QString& program, QStringList checks, const RunResult& run,
                              const QString& variant,
                              const std::function<void(const Result<QList<Fault>>&)>& done) {
  const QString check = checks.takeFirst();
  QStringList command{program,  "--tool",       check,           "--show-backtrace",
                      "device", exclusionFlag_, "kns=kernelpad_"};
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
    QString failure = complaintIn(watched.log);
    if (failure.isEmpty()) failure = watched.failure;
    if (faults.isEmpty() && !failure.isEmpty()) {
      done(machineProblem(QString("compute-sanitizer's %1 failed: %2").arg(check, failure)));
    } else if (faults.isEmpty() && !checks.isEmpty() &&
               std::ranges::none_of(watched.run.variants, &VariantResult::failed)) {
      sanitizeWith(program, checks, run, variant, done);
    } else {
      done(faults.isEmpty() ? watched.run.variants.value(0).faults : faults);
    }
  });
}

void ToolClient::profile(const RunResult& run, const QString& variant, bool withSource,
                         const std::function<void(const Result<QByteArray>&)>& done) {
  const QStringList arguments{
      "--set=full",
      // By default it would lock the GPU's clocks, for every user of the card.
      "--clock-control=none",
      run.request.settings.cache == CacheState::Cold ? "--cache-control=all"
                                                     : "--cache-control=none",
      withSource && run.device.machine.isEmpty() ? "--import-source=yes" : "--import-source=no",
      "--kernel-name=regex:^(?!kernelpad_)", "--export", kReportName};
  const auto keep = [done](const Watched& watched) {
    QString failure = complaintIn(watched.log);
    if (failure.isEmpty()) failure = watched.failure;
    if (failure.isEmpty()) failure = watched.run.variants.value(0).faults.value(0).message;
    if (failure.isEmpty() && watched.report.isEmpty())
      failure = "it wrote no report, or one of over " +
                units::bytes(WorkerLaunch::kMostOutputBytes) + '.';
    done(failure.isEmpty() ? Result<QByteArray>(watched.report)
                           : machineProblem("Nsight Compute failed: " + failure));
  };
  findTool(
      &CompilerSurvey::nsightCompute, "Nsight Compute", run,
      [=, this](const QString& program) {
        watch(QStringList{program} + arguments, run, variant, keep);
      },
      [done](const Problem& problem) { done(tl::unexpected(problem)); });
}

}  // namespace kernelpad

#include "core/worker/tool_client.h"

#include "core/base/cbor.h"
#include "core/base/files.h"
#include "core/run/sanitizer_log.h"

namespace kernelpad {
namespace {

constexpr qint64 kMostLogBytes = qint64{64} << 20;
constexpr qint64 kMostReportBytes = qint64{1} << 30;
/// The tools slow a kernel down many times.
constexpr double kSlowDown = 12;

Result<void> checkTool(const QString& path, const QString& name, const RunResult& run) {
  if (run.device.simulated)
    return usageProblem(name + " needs a GPU.",
                        "The simulator makes its own checks and counts on every run.");
  if (path.isEmpty()) return machineProblem(name + " was not found.", kToolkitRemedy);
  return {};
}

/// What a tool says of its own failure, or empty.
QString complaintIn(const QString& log) {
  static const QRegularExpression complaint(
      R"((?m)^(?:==ERROR==|========= (?:Error|Internal Sanitizer Error):) (?!Race|process didn't|The application)(.*)$)");
  return complaint.match(log).captured(1);
}

}  // namespace

void ToolClient::stop() {
  worker_.reset();
  busy_ = false;
}

void ToolClient::watch(QStringList command, const RunResult& run, const QString& variant,
                       std::function<void(const Watched&)> done) {
  const QString log = folder_.filePath("log");
  QFile::remove(log);
  // With the log in a file, standard output is the protocol's alone.
  command << "--log-file" << log << WorkerProcess::localCommand("device");
  worker_.reset(new WorkerProcess(command));
  busy_ = true;
  RunRequest request = run.request;
  request.variants = QStringList{variant};
  request.depth = RunDepth::Launched;
  const std::chrono::seconds limit(30 + qRound64(kSlowDown * request.settings.timeLimitSeconds));
  const auto watched = std::make_shared<Watched>();
  const auto conclude = [this, log, watched, done = std::move(done)] {
    busy_ = false;
    watched->log = QString::fromUtf8(readFile(log, kMostLogBytes).value_or(QByteArray()));
    done(*watched);
  };
  worker_->call(
      {protocol::Kind::Run, cbor::write(request), limit, limit,
       [this, watched, conclude, limit](const WorkerCall::Answer& answer) {
         watched->failure =
             answer ? cbor::read<protocol::DeviceReply>(*answer).problem.value_or(Problem()).message
                    : answer.error().reason;
         worker_->close(limit, conclude);
       },
       [watched](const QCborValue& body) { watched->run.apply(cbor::read<RunUpdate>(body)); }});
}

void ToolClient::sanitize(const CompilerSurvey& tools, const RunResult& run, const QString& variant,
                          const std::function<void(const Result<QList<Fault>>&)>& done) {
  const Result<void> usable = checkTool(tools.computeSanitizer, "compute-sanitizer", run);
  usable ? sanitizeWith(tools.computeSanitizer, {"memcheck", "racecheck", "synccheck"}, run,
                        variant, done)
         : done(tl::unexpected(usable.error()));
}

void ToolClient::sanitizeWith(const QString& program, QStringList checks, const RunResult& run,
                              const QString& variant,
                              const std::function<void(const Result<QList<Fault>>&)>& done) {
  const QString check = checks.takeFirst();
  QStringList command{
      program,         "--tool", check, "--show-backtrace", "device", "--kernel-name-exclude",
      "kns=kernelpad_"};
  // Without padding, an overrun of one buffer may be a valid access to the next.
  if (check == "memcheck") command << "--padding" << "16384" << "--report-api-errors" << "no";
  watch(command, run, variant, [=, this](const Watched& watched) {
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

void ToolClient::profile(const CompilerSurvey& tools, const RunResult& run, const QString& variant,
                         const QString& path, bool withSource,
                         std::function<void(const Result<void>&)> done) {
  if (const Result<void> usable = checkTool(tools.nsightCompute, "Nsight Compute", run); !usable) {
    done(usable);
    return;
  }
  const QString report = folder_.filePath("report.ncu-rep");
  QFile::remove(report);
  // By default it would lock the GPU's clocks, for every user of the card.
  const QStringList command{tools.nsightCompute,
                            "--set",
                            "full",
                            "--clock-control",
                            "none",
                            "--cache-control",
                            run.request.settings.cache == CacheState::Cold ? "all" : "none",
                            "--import-source",
                            withSource ? "yes" : "no",
                            "--kernel-name",
                            "regex:^(?!kernelpad_)",
                            "--export",
                            report};
  watch(command, run, variant, [report, path, done = std::move(done)](const Watched& watched) {
    QString failure = complaintIn(watched.log);
    if (failure.isEmpty()) failure = watched.failure;
    if (failure.isEmpty()) failure = watched.run.variants.value(0).faults.value(0).message;
    done(failure.isEmpty()
             ? readFile(report, kMostReportBytes).and_then([&](const QByteArray& bytes) {
                 return writeFile(path, bytes);
               })
             : machineProblem("Nsight Compute failed: " + failure));
  });
}

}  // namespace kernelpad

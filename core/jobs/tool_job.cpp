#include "core/jobs/tool_job.h"

namespace kernelpad {

void ToolJob::claim(const QString& sentence) {
  lease_.claim(sentence, [this] {
    tools_.stop();
    lease_.release();
  });
}

void ToolJob::sanitize(RunResult run, QStringList variants,
                       std::function<void(const RunResult&, const Result<void>&)> done) {
  variants.removeIf([&](const QString& name) { return !canSanitize(run, run.variant(name)); });
  if (variants.isEmpty()) {
    done(run, {});
    return;
  }
  const QString name = variants.takeFirst();
  claim("Running " + (run.variants.size() > 1 ? name : "it") + " again under compute-sanitizer…");
  tools_.sanitize(run, name, [=, this](const Result<QList<Fault>>& findings) {
    lease_.release();
    if (!findings) {
      done(run, tl::unexpected(findings.error()));
      return;
    }
    RunResult amended = run;
    amended.variant(name).takeSanitizerFindings(*findings);
    sanitize(amended, variants, done);
  });
}

void ToolJob::profile(const RunResult& run, const QString& variant, bool withSource,
                      const QString& path, Blocking blocking,
                      std::function<void(const Result<void>&)> done) {
  claim("Profiling it with Nsight Compute…");
  tools_.profile(run, variant, withSource, [=, this](const Result<QByteArray>& report) {
    lease_.release();
    done(
        report.and_then([&](const QByteArray& bytes) { return writeFile(path, bytes, blocking); }));
  });
}

}  // namespace kernelpad

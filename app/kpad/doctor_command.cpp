#include "app/kpad/commands.h"
#include "app/kpad/terminal.h"
#include "core/jobs/await.h"
#include "core/jobs/python_interpreters.h"
#include "core/jobs/survey_job.h"
#include "core/language/clang_tools.h"
#include "core/report/json.h"

namespace kernelpad::cli {

Result<int> doctorCommand(const CommonOptions& common) {
  CompileClient compiler;
  SurveyJob survey(compiler);
  const auto found = await<Inventory>([&](const auto& done) {
    survey.start(common.machine(), [done](const Inventory& soFar) {
      if (soFar.nvml) done(soFar);
    });
  });
  if (found.driver.unreachable) return tl::unexpected(*found.driver.problem);
  MachineReport report = found.report();
  PythonSurvey python;
  report.findings.append(await<Finding>([&](const auto& done) { python.start(done); }));
  QObject owner;
  report.findings +=
      await<QList<Finding>>([&](const auto& done) { surveyClangTools(owner, done); });
  const int exitCode = report.ok ? 0 : static_cast<int>(Problem::Cause::Machine);
  if (common.asJson) {
    printJson(json::doctor(report));
    return exitCode;
  }
  constexpr qsizetype kStateWidth = 9;
  constexpr qsizetype kSubjectWidth = 17;
  for (const Finding& finding : report.findings) {
    const Tone tone = finding.state == Finding::State::Found ? Tone::Good : Tone::Doubtful;
    printLine(toned(stateName(finding.state).leftJustified(kStateWidth), tone) +
              (finding.subject + ' ' + finding.version).leftJustified(kSubjectWidth) +
              finding.summary);
    for (const QString& more : {finding.path, finding.remedy}) {
      if (!more.isEmpty()) printLine(QString(kStateWidth + kSubjectWidth, ' ') + more);
    }
  }
  printLine();
  printLine(toned(report.conclusion, Tone::Strong));
  return exitCode;
}

}  // namespace kernelpad::cli

#include "app/kpad/commands.h"
#include "app/kpad/terminal.h"
#include "core/jobs/await.h"
#include "core/report/json.h"

namespace kernelpad::cli {

int doctorCommand(const CommonOptions& common) {
  DeviceClient devices;
  CompileClient compiler;
  MonitorClient monitor;
  monitor.moveTo(common.machine());
  const DriverSurvey driver = awaitSurvey(devices, common.machine(), true);
  if (driver.unreachable) return fail(*driver.problem, common.asJson);
  Result<CompilerSurvey> tools = awaitSurvey(compiler);
  const bool remote = !common.machine().isEmpty();
  if (tools && remote) {
    const CompilerSurvey there = awaitSurvey(compiler, common.machine()).value_or(CompilerSurvey());
    tools->computeSanitizer = there.computeSanitizer;
    tools->nsightCompute = there.nsightCompute;
  }
  MachineReport report = examineMachine(driver, tools, awaitSurvey(monitor));
  if (remote)
    report.conclusion +=
        " NVRTC, its headers and nvdisasm are this machine's, and the rest are those of \"" +
        common.machine() + "\".";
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

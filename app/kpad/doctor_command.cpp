#include "app/kpad/commands.h"
#include "app/kpad/terminal.h"
#include "core/report/json.h"
#include "core/worker/await.h"

namespace kernelpad::cli {

int doctorCommand(bool asJson) {
  DeviceClient devices;
  CompileClient compiler;
  MonitorClient monitor;
  const MachineReport report =
      examineMachine(awaitSurvey(devices, true), awaitSurvey(compiler), awaitSurvey(monitor));
  const int exitCode = report.ok ? 0 : static_cast<int>(Problem::Cause::Machine);
  if (asJson) {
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

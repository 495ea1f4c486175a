#include "app/kpad/source_options.h"

#include <QFileInfo>

#include "app/kpad/terminal.h"
#include "core/hardware/device_choice.h"
#include "core/hardware/sim_info.h"
#include "core/jobs/await.h"
#include "core/report/json.h"
#include "core/source/input_files.h"
#include "core/source/text_file.h"

namespace kernelpad::cli {

Result<CompileRequest> makeRequest(const SourceOptions& options) {
  const Result<TextFile> file = readTextFile(options.path, Blocking::Allowed);
  KERNELPAD_TRY(file);
  return CompileRequest{.name = QFileInfo(options.path).absoluteFilePath(),
                        .text = file->text,
                        .target = options.target,
                        .includeFolders = options.includeFolders,
                        .definitions = options.definitions,
                        .assignments = options.assignments,
                        .compiler = options.compiler};
}

Result<DriverSurvey> surveyDevices(DeviceClient& devices, const QString& machine) {
  DriverSurvey survey = awaitSurvey(devices, machine);
  if (survey.unreachable) return tl::unexpected(*survey.problem);
  return survey;
}

bool needsSurvey(const QString& machine, const QString& wanted) {
  return !machine.isEmpty() || wanted != simulatorInfo().id;
}

Result<DeviceInfo> pickDevice(const DriverSurvey& survey, const QString& wanted) {
  Result<DeviceInfo> device = chooseDevice(survey, wanted);
  if (device && wanted.isEmpty() && survey.problem)
    printLine("kpad: running in the simulator. " + survey.problem->message, stderr);
  return device;
}

Result<void> checkOutputPaths(const CompileRequest& source, const QStringList& paths,
                              ProtectedFiles files) {
  if (std::ranges::all_of(paths, &QString::isEmpty)) return {};
  protectInputs(files, source.name, source.text, source.includeFolders);
  for (const QString& path : paths) KERNELPAD_TRY(files.addOutput(path));
  return {};
}

void restorePath(Compilation& compilation, const SourceOptions& options) {
  const QString absolute = QFileInfo(options.path).absoluteFilePath();
  for (Diagnostic& diagnostic : compilation.diagnostics) {
    if (diagnostic.file == absolute) diagnostic.file = options.path;
  }
}

int printCompilation(const Compilation& compilation, bool asJson, const QString& key,
                     const QString& text) {
  if (asJson) {
    QJsonObject object = json::compilation(compilation);
    if (!text.isEmpty()) object[key] = text;
    printJson(object);
  } else {
    printDiagnostics(compilation.diagnostics);
    if (compilation.problem) printProblem(*compilation.problem);
  }
  if (compilation.ok()) return 0;
  return static_cast<int>(compilation.problem ? compilation.problem->cause
                                              : Problem::Cause::UserCode);
}

}  // namespace kernelpad::cli

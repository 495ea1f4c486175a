#include "app/kpad/commands.h"
#include "app/kpad/terminal.h"
#include "core/hardware/sim_info.h"
#include "core/jobs/await.h"
#include "core/report/json.h"

namespace kernelpad::cli {

int exportCommand(const SourceOptions& source, const QString& outputPath,
                  const CommonOptions& common) {
  Result<CompileRequest> request = makeRequest(source);
  if (!request) return fail(request.error(), common.asJson);
  if (const Result<void> allowed = checkOutputPaths(*request, {outputPath}); !allowed)
    return fail(allowed.error(), common.asJson);
  request->device = simulatorInfo();
  CompileClient compiler;
  auto exported =
      await<ExportedProgram>([&](const auto& done) { compiler.exportProgram(*request, done); });
  Compilation& compilation = exported.compilation;
  restorePath(compilation, source);
  if (compilation.ok()) {
    const Result<void> written = exported.textOrWhyNot().and_then([&](const QString& text) {
      return outputPath.isEmpty() ? Result<void>()
                                  : writeFile(outputPath, text.toUtf8(), Blocking::Allowed);
    });
    if (!written) compilation.problem = written.error();
  }
  const bool prints = compilation.ok() && outputPath.isEmpty();
  if (common.asJson) {
    QJsonObject object = json::compilation(compilation);
    if (prints) object["program"] = exported.text;
    printJson(object);
  } else {
    printDiagnostics(compilation.diagnostics);
    if (compilation.problem) printProblem(*compilation.problem);
    if (prints) printLine(exported.text.chopped(1));
  }
  return compilation.ok() ? 0 : exitCodeOf(compilation);
}

}  // namespace kernelpad::cli

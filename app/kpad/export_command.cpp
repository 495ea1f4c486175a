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
  request->goal = CompileGoal::Standalone;
  CompileClient compiler;
  Compilation compilation = awaitCompile(compiler, *request);
  restorePath(compilation, source);
  if (compilation.ok()) {
    const Result<void> written = standaloneOf(compilation).and_then([&](const QString& text) {
      return outputPath.isEmpty() ? Result<void>()
                                  : writeFile(outputPath, text.toUtf8(), Blocking::Allowed);
    });
    if (!written) compilation.problem = written.error();
  }
  const bool prints = compilation.ok() && outputPath.isEmpty();
  if (common.asJson) {
    QJsonObject object = json::compilation(compilation);
    if (prints) object["program"] = compilation.standalone;
    printJson(object);
  } else {
    printDiagnostics(compilation.diagnostics);
    if (compilation.problem) printProblem(*compilation.problem);
    if (prints) printLine(compilation.standalone.chopped(1));
  }
  return compilation.ok() ? 0 : exitCodeOf(compilation);
}

}  // namespace kernelpad::cli

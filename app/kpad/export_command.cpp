#include "app/kpad/commands.h"
#include "app/kpad/terminal.h"
#include "core/hardware/sim_info.h"
#include "core/jobs/await.h"

namespace kernelpad::cli {

Result<int> exportCommand(const SourceOptions& source, const QString& outputPath,
                          const CommonOptions& common) {
  Result<CompileRequest> request = makeRequest(source);
  KERNELPAD_TRY(request);
  KERNELPAD_TRY(checkOutputPaths(*request, {outputPath}));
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
  const QString text = compilation.ok() && outputPath.isEmpty() ? exported.text : QString();
  const int exitCode = printCompilation(compilation, common.asJson, "program", text);
  if (!common.asJson && !text.isEmpty()) printLine(text.chopped(1));
  return exitCode;
}

}  // namespace kernelpad::cli

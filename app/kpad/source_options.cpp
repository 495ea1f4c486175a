#include "app/kpad/source_options.h"

#include <QFileInfo>

#include "core/source/text_file.h"

namespace kernelpad::cli {

Result<CompileRequest> makeRequest(const SourceOptions& options) {
  const Result<TextFile> file = readTextFile(options.path);
  KERNELPAD_TRY(file);
  return CompileRequest{.name = QFileInfo(options.path).absoluteFilePath(),
                        .text = file->text,
                        .target = options.target,
                        .includeFolders = options.includeFolders,
                        .definitions = options.definitions,
                        .assignments = options.assignments};
}

void restorePath(Compilation& compilation, const SourceOptions& options) {
  const QString absolute = QFileInfo(options.path).absoluteFilePath();
  for (Diagnostic& diagnostic : compilation.diagnostics) {
    if (diagnostic.file == absolute) diagnostic.file = options.path;
  }
}

int exitCodeOf(const Compilation& compilation) {
  return static_cast<int>(compilation.problem ? compilation.problem->cause
                                              : Problem::Cause::UserCode);
}

}  // namespace kernelpad::cli

#include "core/model/compilation.h"

#include "core/model/survey.h"

namespace kernelpad {

QString compilerKey(CompilerChoice compiler) {
  if (compiler == CompilerChoice::Auto) return "auto";
  return compiler == CompilerChoice::Nvcc ? "nvcc" : "nvrtc";
}

std::optional<CompilerChoice> compilerOfKey(const QString& key) {
  for (const auto compiler : {CompilerChoice::Auto, CompilerChoice::Nvrtc, CompilerChoice::Nvcc}) {
    if (compilerKey(compiler) == key) return compiler;
  }
  return std::nullopt;
}

QString Compilation::compilerText() const {
  return nvccVersion > 0 ? "nvcc " + versionText(nvccVersion)
                         : "NVRTC " + versionText(compilerVersion);
}

Problem whyNoProgram(const Compilation& compilation) {
  const auto error = std::ranges::find(compilation.diagnostics, Diagnostic::Severity::Error,
                                       &Diagnostic::severity);
  if (error != compilation.diagnostics.end())
    return {Problem::Cause::UserCode,
            error->line ? QString("Line %1: %2").arg(QString::number(*error->line), error->message)
                        : error->message};
  const Problem bare{Problem::Cause::UserCode, "The file has no //> lines that say what to run.",
                     "Running it proposes some."};
  return compilation.problem.value_or(compilation.whyNotRunnable.value_or(bare));
}

Result<QString> ExportedProgram::textOrWhyNot() const {
  if (text.isEmpty()) return tl::unexpected(whyNoProgram(compilation));
  return text;
}

}  // namespace kernelpad

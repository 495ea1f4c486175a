#include "core/language/clang_command.h"

#include "core/model/target.h"
#include "core/source/input_files.h"

namespace kernelpad {
namespace {

/// This is done for each completion, so only the //> lines are split into tokens.
Experiment experimentIn(const CodeFile& file) {
  QByteArray lines;
  for (qsizetype at = file.text.indexOf("//>"); at >= 0; at = file.text.indexOf("//>", at)) {
    const qsizetype end = file.text.indexOf('\n', at);
    lines += file.text.mid(at, end < 0 ? -1 : end + 1 - at);
    at = end < 0 ? file.text.size() : end;
  }
  QList<Diagnostic> ignored;
  return parseExperiment({file.name, lines}, ignored);
}

}  // namespace

QStringList clangFlagsFor(const CodeFile& file, const QStringList& cudaFolders) {
  const Experiment experiment = experimentIn(file);
  const CompilerOptions& options = experiment.options;
  const Result<Target> target =
      parseTarget(options.target.isEmpty() ? file.target : options.target);
  // clang 19 knows nothing after Hopper.
  const bool hopper = target && target->capability >= 90;
  QStringList flags =
      QString(
          "-xcuda --cuda-device-only --cuda-gpu-arch=%1 -std=c++%2 -nocudalib -nocudainc -w "
          "-ferror-limit=0 -include __clang_cuda_runtime_wrapper.h -Xclang "
          "-target-sdk-version=12.0 -D_CG_CLUSTER_INTRINSICS_AVAILABLE "
          "-Xclang -fcuda-allow-variadic-functions -Xclang -target-feature -Xclang +ptx80")
          .arg(hopper ? "sm_90a" : "sm_80", QString::number(options.standard))
          .split(' ');
  // Each is one word, so that no folder's or macro's name can be taken for a flag.
  for (const QString& folder : inputFoldersOf(file.name, experiment, file.includeFolders))
    flags << "-I" + folder;
  for (const QString& folder : cudaFolders) flags << "-isystem" + folder;
  for (const Macro& macro : options.macros)
    flags << (macro.value ? "-D" + macro.name + '=' + *macro.value : "-U" + macro.name);
  for (const Tune& tune : experiment.tunes) {
    if (!tune.values.isEmpty()) flags << "-D" + tune.name.text + '=' + tune.values.first().text;
  }
  return flags;
}

}  // namespace kernelpad

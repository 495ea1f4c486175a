#include "core/compile/disassembler.h"

#include <QProcess>
#include <QTemporaryDir>

#include "core/base/files.h"
#include "core/cuda/search_paths.h"
#include "core/hardware/survey.h"

namespace kernelpad {

Result<QByteArray> disassemble(const QByteArray& cubin, bool withLines) {
  const QString tool = cuda::findTool("nvdisasm");
  if (tool.isEmpty())
    return machineProblem("nvdisasm was not found.", wheelRemedy("nvidia-cuda-nvdisasm"));
  const QTemporaryDir folder;
  if (!folder.isValid())
    return machineProblem("Cannot make a temporary folder: " + folder.errorString() + '.');
  const QString path = folder.filePath("kernels.cubin");
  if (const Result<void> written = writeFile(path, cubin); !written)
    return machineProblem(written.error().message);

  constexpr int kTimeLimitMilliseconds = 60'000;
  QProcess process;
  QStringList arguments{"--print-code", path};
  if (withLines) arguments.prepend("--print-line-info-inline");
  process.start(tool, arguments);
  if (!process.waitForFinished(kTimeLimitMilliseconds))
    return machineProblem(tool + " failed: " + process.errorString() + '.');
  if (process.exitStatus() != QProcess::NormalExit || process.exitCode() != 0) {
    return machineProblem(
        tool + " failed: " + QString::fromUtf8(process.readAllStandardError()).trimmed());
  }
  return process.readAllStandardOutput();
}

}  // namespace kernelpad

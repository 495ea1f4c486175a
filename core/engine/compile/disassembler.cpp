#include "core/engine/compile/disassembler.h"

#include <QProcess>
#include <QRegularExpression>
#include <QTemporaryDir>

#include "core/base/files.h"
#include "core/engine/cuda/search_paths.h"

namespace kernelpad {
namespace {

Result<QByteArray> outputOfDisassembler(const QString& tool, const QStringList& arguments) {
  constexpr int kTimeLimitMilliseconds = 60'000;
  QProcess process;
  process.start(tool, arguments);
  if (!process.waitForFinished(kTimeLimitMilliseconds))
    return machineProblem(tool + " failed: " + process.errorString() + '.');
  if (process.exitStatus() != QProcess::NormalExit || process.exitCode() != 0) {
    return machineProblem(
        tool + " failed: " + QString::fromUtf8(process.readAllStandardError()).trimmed());
  }
  return process.readAllStandardOutput();
}

}  // namespace

QList<FoundLibrary> findDisassemblers() {
  static const QRegularExpression release(R"(release (\d+)\.(\d+))");
  QList<FoundLibrary> found;
  for (const QString& tool : cuda::findTools("nvdisasm")) {
    const QRegularExpressionMatch match = release.match(
        QString::fromUtf8(outputOfDisassembler(tool, {"--version"}).value_or(QByteArray())));
    if (match.hasMatch())
      found.append({tool, match.captured(1).toInt() * 1000 + match.captured(2).toInt() * 10});
  }
  return found;
}

Result<QByteArray> disassemble(const QByteArray& cubin, int capability, bool withLines) {
  const QStringList tools = cuda::findTools("nvdisasm");
  if (tools.isEmpty())
    return machineProblem("nvdisasm was not found.", disassemblerRemedy(capability));
  const QTemporaryDir folder;
  if (!folder.isValid())
    return machineProblem("Cannot make a temporary folder: " + folder.errorString() + '.');
  const QString path = folder.filePath("kernels.cubin");
  if (const Result<void> written = writeFile(path, cubin); !written)
    return machineProblem(written.error().message);

  QStringList arguments{"--print-code", path};
  if (withLines) arguments.prepend("--print-line-info-inline");
  // Each reads only the architectures of its own release.
  QString firstFailure;
  for (const QString& tool : tools) {
    Result<QByteArray> listing = outputOfDisassembler(tool, arguments);
    if (listing) return listing;
    if (firstFailure.isEmpty()) firstFailure = listing.error().message;
  }
  const bool allTooNew = std::ranges::none_of(findDisassemblers(), [&](const FoundLibrary& tool) {
    return capability >= oldestCapabilityOf(tool.version);
  });
  return machineProblem(
      allTooNew && capability < kOldestCapabilityOfCuda13
          ? QString("No nvdisasm on this machine is old enough to read sm_%1.").arg(capability)
          : firstFailure,
      disassemblerRemedy(capability));
}

}  // namespace kernelpad

#include "tests/core/sim/corpus.h"

#include <QDir>
#include <QRegularExpression>

#include <random>

#include "core/base/files.h"
#include "core/engine/compile/compiler.h"
#include "core/engine/device/own_launch.h"
#include "core/report/phrases.h"

namespace kernelpad::test {
namespace {

constexpr int kWords = 4096;

QByteArray corpusInput() {
  std::mt19937 random(7);
  QByteArray input;
  for (int word = 0; word < kWords; ++word) input += bytesOf(static_cast<quint32>(random()));
  for (int word = 0; word < kWords; ++word)
    input += bytesOf(static_cast<float>(random() >> 8) * 0x1p-23F - 1);
  return input;
}

QString textOf(const QString& file) { return resource("data/kernels/" + file); }

}  // namespace

QList<CorpusKernel> corpusKernels() {
  static const QRegularExpression head(
      R"(^(KERNEL|KERNEL_3D|WARP|APPROXIMATE|PATTERN)\((\w+)(?:, ([\d.e-]+)\))?)",
      QRegularExpression::MultilineOption);
  const QByteArray input = corpusInput();
  QList<CorpusKernel> kernels;
  for (const QString& file : QDir(":/data/kernels").entryList({"*.cu"})) {
    for (const QRegularExpressionMatch& match : head.globalMatch(textOf(file))) {
      const QString form = match.captured(1);
      DirectLaunch launch{
          match.captured(2).toLatin1(), {4}, {128}, 4096, input, 4 * qint64{kWords}};
      if (form == "KERNEL_3D")
        std::tie(launch.grid, launch.block) = std::pair<Extent, Extent>({2, 3, 2}, {5, 3, 4});
      if (form == "WARP" || form == "PATTERN")
        std::tie(launch.grid, launch.block) = std::pair<Extent, Extent>({1}, {32});
      kernels.append({file, launch, form == "APPROXIMATE" ? match.captured(3).toDouble() : 0});
    }
  }
  return kernels;
}

const Compilation& compiledCorpusFile(const QString& file, bool secondPass) {
  static Compiler compiler;
  static std::map<bool, std::map<QString, Compilation>> passes;
  std::map<QString, Compilation>& compiled = passes[secondPass];
  if (!compiled.contains(file)) {
    compiled[file] = compiler.compile(
        {.name = file,
         .text = textOf(file).replace("#include \"corpus.cuh\"", textOf("corpus.cuh")),
         .target = "compute_80",
         .secondPass = secondPass});
  }
  return compiled[file];
}

DirectOutcome runCorpusKernel(Device& device, const CorpusKernel& kernel, bool secondPass) {
  const Compilation& compilation = compiledCorpusFile(kernel.file, secondPass);
  DirectOutcome refused;
  for (const Diagnostic& diagnostic : compilation.diagnostics)
    refused.observation.faults.append({.message = phrases::diagnostic(diagnostic)});
  if (!refused.observation.faults.isEmpty()) return refused;
  const auto module = device.load(compilation.ptx, kernel.file);
  if (!module) return {.observation = {.faults = {module.error()}}};
  return launchOn(device, **module, kernel.launch);
}

}  // namespace kernelpad::test

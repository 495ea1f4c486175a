#include "app/kpad/commands.h"
#include "app/kpad/terminal.h"
#include "core/base/files.h"
#include "core/base/units.h"
#include "core/hardware/device_choice.h"
#include "core/jobs/await.h"
#include "core/report/phrases.h"

namespace kernelpad::cli {
namespace {

Result<Compilation> compile(CompileClient& compiler, const CompileOptions& options,
                            const QString& machine) {
  if (options.emitted == "cubin" && options.outputPath.isEmpty())
    return usageProblem("A cubin is not text.", "Name a file for it with -o.");
  Result<CompileRequest> request = makeRequest(options.source);
  KERNELPAD_TRY(request);
  KERNELPAD_TRY(checkOutputPaths(*request, {options.outputPath}));
  if (request->target.isEmpty()) {
    DeviceClient devices;
    const Result<DeviceInfo> device = chooseDevice(awaitSurvey(devices, machine), {});
    KERNELPAD_TRY(device);
    request->device = *device;
  }
  Compilation compilation = awaitCompile(compiler, *request);
  restorePath(compilation, options.source);
  return compilation;
}

Result<QByteArray> product(CompileClient& compiler, const Compilation& compilation,
                           const QString& kind) {
  if (kind == "ptx") return compilation.ptx;
  if (compilation.cubin.isEmpty()) {
    return usageProblem(compilation.target + " gives only PTX.",
                        "Choose an sm_ target with --arch.");
  }
  if (kind == "cubin") return compilation.cubin;
  return await<Result<QByteArray>>(
      [&](const auto& done) { compiler.disassemble(compilation, false, done); });
}

/// The result is the text for standard output, which is empty if the product went to a file.
Result<QString> deliver(CompileClient& compiler, const Compilation& compilation,
                        const CompileOptions& options) {
  const Result<QByteArray> bytes = product(compiler, compilation, options.emitted);
  KERNELPAD_TRY(bytes);
  if (options.outputPath.isEmpty()) return QString::fromUtf8(*bytes);
  KERNELPAD_TRY(writeFile(options.outputPath, *bytes, Blocking::Allowed));
  return QString();
}

void printKernels(const Compilation& compilation) {
  printLine(QString("%1 for %2, by %3 in %4")
                .arg(units::counted(compilation.kernels.size(), "kernel"), compilation.target,
                     compilation.compilerText(), units::duration(compilation.milliseconds * 1000)));
  for (const KernelInfo& kernel : compilation.kernels) {
    printLine(toned(phrases::signature(kernel), Tone::Strong));
    if (kernel.symbol.isEmpty()) printLine("  a template that nothing instantiates");
    if (kernel.resources) printLine("  " + phrases::resources(*kernel.resources));
  }
}

}  // namespace

Result<int> compileCommand(const CompileOptions& options, const CommonOptions& common) {
  CompileClient compiler;
  const Result<Compilation> compiled = compile(compiler, options, common.machine());
  Compilation compilation = compiled ? *compiled : Compilation{compiled.error()};
  QString listing;
  if (compilation.ok() && !options.emitted.isEmpty()) {
    const Result<QString> delivered = deliver(compiler, compilation, options);
    if (!delivered) compilation.problem = delivered.error();
    listing = delivered.value_or(QString());
  }

  const int exitCode = printCompilation(compilation, common.asJson, options.emitted, listing);
  if (common.asJson || !compilation.ok()) return exitCode;
  if (listing.isEmpty()) {
    printKernels(compilation);
  } else {
    printLine(listing);
  }
  return exitCode;
}

}  // namespace kernelpad::cli

#include "core/compile/compiler.h"

#include <QDir>
#include <QElapsedTimer>

#include "core/compile/kernel_list.h"
#include "core/compile/local_headers.h"
#include "core/compile/log_mapper.h"
#include "core/compile/program_builder.h"
#include "core/cuda/search_paths.h"
#include "core/source/text_file.h"

namespace kernelpad {
namespace {

Result<void> applyOverrides(Experiment& experiment, const CompileRequest& request,
                            bool linesAreSound) {
  for (const QString& definition : request.definitions) {
    const std::optional<Macro> macro = parseMacro(definition);
    if (!macro) return usageProblem(QString("\"%1\" is not NAME or NAME=VALUE.").arg(definition));
    experiment.options.macros.append(*macro);
    // The command line has the last word, over a tune line too.
    const auto named = [&](const Tune& tune) { return tune.name.text == macro->name.toUtf8(); };
    if (std::ranges::any_of(experiment.tunes, named)) {
      KERNELPAD_TRY(assign(experiment, macro->name + '=' + *macro->value));
    }
  }
  for (const QString& assignment : request.assignments) {
    const Result<void> assigned = assign(experiment, assignment);
    if (linesAreSound) KERNELPAD_TRY(assigned);
  }
  if (!request.target.isEmpty()) experiment.options.target = request.target;
  return {};
}

QStringList includeFoldersOf(const CompileRequest& request, const Experiment& experiment) {
  const QDir folder = QFileInfo(request.name).absoluteDir();
  QStringList folders{folder.path()};
  for (const QString& written : experiment.options.includeFolders) {
    folders.append(folder.absoluteFilePath(written));
  }
  return folders + request.includeFolders;
}

bool hasDirectivesToEvaluate(const Experiment& experiment) {
  return !experiment.lets.isEmpty() || !experiment.storage.isEmpty() ||
         !experiment.variants.isEmpty() || experiment.workBytes || experiment.workFlops;
}

tl::unexpected<Problem> noLaunchLine() {
  return tl::unexpected(Problem{Problem::Cause::UserCode, "The file does not say what to run.",
                                "Add a line such as: //> launch kernel<<<1, 32>>>()"});
}

/// Completes the program, and gives it to the compilation.
void addImages(Program program, const cuda::NvrtcOutput& harness, const cuda::NvrtcOutput& support,
               Compilation& compilation) {
  if (support.failure) {
    compilation.whyNotRunnable = {
        Problem::Cause::Machine,
        "Kernelpad's own kernels did not compile: " + support.failure->text(),
        QString::fromUtf8(support.log)};
    return;
  }
  const bool cubins = compilation.loadable == ImageKind::Cubin;
  program.kernels = compilation.image();
  program.harness = cubins ? harness.cubin : harness.ptx;
  program.support = cubins ? support.cubin : support.ptx;
  program.callsPrintf = compilation.ptx.contains("vprintf");
  compilation.program = program;
}

}  // namespace

Compiler::Compiler() {
  compilers_ = cuda::Nvrtc::findAll(survey_.skipped);
  for (const cuda::Nvrtc& nvrtc : std::as_const(compilers_)) survey_.compilers.append(nvrtc.info());
  survey_.nvdisasm = cuda::findTool("nvdisasm");
}

Compilation Compiler::compile(const CompileRequest& request) {
  QElapsedTimer timer;
  timer.start();
  Result<Compilation> compilation = tryCompile(request);
  if (!compilation) return {compilation.error()};
  compilation->milliseconds = static_cast<double>(timer.nsecsElapsed()) / 1e6;
  kernels_.prepareForMore(request.goal == CompileGoal::Diagnostics);
  harnessCheck_.prepareForMore(false);
  harness_.prepareForMore(false);
  return *compilation;
}

Result<Compilation> Compiler::tryCompile(const CompileRequest& request) {
  if (compilers_.isEmpty()) {
    return machineProblem("NVRTC, NVIDIA's compiler library, was not found.",
                          compilerRemedy(request.device));
  }
  KERNELPAD_TRY(checkTextLimits(request.text, request.name));
  Compilation compilation;
  const SourceFile file(request.name, request.text.toUtf8());
  Experiment experiment = parseExperiment(file, compilation.diagnostics);
  KERNELPAD_TRY(applyOverrides(experiment, request, compilation.ok()));

  std::optional<Target> wanted;
  if (!experiment.options.target.isEmpty()) {
    const Result<Target> parsed = parseTarget(experiment.options.target);
    KERNELPAD_TRY(parsed);
    wanted = *parsed;
  }
  const Result<Toolchain> toolchain = chooseToolchain(survey_.compilers, wanted, request.device);
  if (!toolchain && wanted && request.target.isEmpty()) {
    compilation.diagnostics.append(
        file.diagnostic(*experiment.options.span, toolchain.error().message));
    compilation.diagnostics.last().hint = toolchain.error().remedy;
    return compilation;
  }
  KERNELPAD_TRY(toolchain);
  const cuda::Nvrtc& nvrtc = compilers_.at(toolchain->compiler);
  compilation.target = toolchain->target.name();
  compilation.compilerVersion = nvrtc.info().library.version;

  const SourceRewrite rewrite(file, experiment);
  const QStringList includeFolders = includeFoldersOf(request, experiment);
  build(request, nvrtc,
        {file, experiment, rewrite, nvrtc.info(), toolchain->target, includeFolders,
         request.device.simulated},
        compilation);
  return compilation;
}

cuda::NvrtcOutput Compiler::compileKernels(CompileJob job) {
  const cuda::NvrtcOutput& output = kernels_.run(job);
  if (!output.failure || output.ptx.isEmpty()) return output;
  // ptxas failed, and when it is verbose its figures take the place of its errors.
  job.input.options.removeAll(kVerbosePtxas);
  return job.nvrtc->compile(job.input);
}

void Compiler::build(const CompileRequest& request, const cuda::Nvrtc& nvrtc,
                     const UnitBuilder& units, Compilation& compilation) {
  const SourceFile& file = units.file;
  // With a //> line left out, the others would fail for want of it.
  const bool binds = compilation.ok() && hasDirectivesToEvaluate(units.experiment);
  const bool evaluates = binds && request.goal != CompileGoal::Kernels;
  const Result<ImageKind> loadable = imageFor(units.compiler, units.target, request.device);
  const Result<ImageKind> image = units.experiment.variants.isEmpty() ? noLaunchLine() : loadable;

  const std::optional<QByteArray> headers = hashLocalHeaders(file, units.includeFolders);
  const QByteArray includes =
      leadingCudaIncludes(file, units.includeFolders, units.compiler.includeFolders);
  const TranslationUnit harnessUnit = evaluates ? units.harness() : TranslationUnit();
  const CompileJob harnessJob{&nvrtc, harnessUnit.input, headers, includes};
  const bool checksOnly =
      request.goal == CompileGoal::Diagnostics && !harness_.hasFinished(harnessJob);
  CachedCompile::Output harness;
  if (evaluates) {
    harness = checksOnly ? harnessCheck_.start(
                               {&nvrtc, units.frontEndOnly(harnessUnit.input), headers, includes})
                         : harness_.start(harnessJob);
  }
  const CompileJob supportJob{&nvrtc, units.support(), QByteArray()};
  CachedCompile::Output support;
  if (request.goal == CompileGoal::Program && image) support = support_.start(supportJob);

  TranslationUnit unit = units.kernels(binds);
  cuda::NvrtcOutput output = compileKernels({&nvrtc, unit.input, headers, includes});
  const bool harnessFailed = evaluates && harness.get().failure;
  if (harnessFailed && output.failure) {
    // Only without the bindings does it show whether the code or a //> line is at fault.
    unit = units.kernels(false);
    output = compileKernels({&nvrtc, unit.input, headers, includes});
  }
  const PtxOutline outline(output.ptx, file.name());
  compilation.diagnostics += mapKernelLog(output, unit, file, outline);
  if (evaluates) {
    compilation.diagnostics +=
        mapHarnessLog(harness.get(), harnessUnit, file, output.failure.has_value());
  }
  if (output.failure) return;

  compilation.kernels = listKernels(outline, output.log, file, units.rewrite.kernels());
  compilation.ptx = output.ptx;
  compilation.cubin = output.cubin;
  if (loadable) compilation.loadable = *loadable;
  if (!compilation.ok()) return;
  if (!image && request.goal != CompileGoal::Code) compilation.whyNotRunnable = image.error();
  if (units.experiment.variants.isEmpty() || !evaluates) return;

  // A run is likely to follow. One compile at a time, or fast typing would pile them up.
  if (request.goal == CompileGoal::Diagnostics && !support_.busy()) support_.start(supportJob);
  if (checksOnly) {
    compilation.launchesPending = headers.has_value();
    if (headers && !harness_.busy()) harness_.start(harnessJob);
    return;
  }
  Program program = describeProgram(file, units.experiment, output.symbols, harness.get().symbols);
  compilation.launches = preview_.launchesOf(program, harness.get().ptx);
  if (!support.valid()) return;
  program.variables = outline.variables();
  addImages(program, harness.get(), support.get(), compilation);
}

}  // namespace kernelpad

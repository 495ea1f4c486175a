#include "core/engine/compile/compiler.h"

#include <QElapsedTimer>

#include "core/base/cbor.h"
#include "core/base/compiled_name.h"
#include "core/engine/compile/call_build.h"
#include "core/engine/compile/compiler_log.h"
#include "core/engine/compile/hints.h"
#include "core/engine/compile/kernel_list.h"
#include "core/engine/compile/log_mapper.h"
#include "core/engine/compile/overrides.h"
#include "core/engine/compile/performance_notes.h"
#include "core/engine/compile/program_builder.h"
#include "core/engine/compile/remarks.h"
#include "core/engine/compile/simulator_annotations.h"
#include "core/engine/compile/struct_members.h"
#include "core/engine/compile/unit_jobs.h"
#include "core/engine/cuda/search_paths.h"
#include "core/engine/standalone/standalone.h"
#include "core/hardware/toolchain.h"
#include "core/source/built_in_names.h"
#include "core/source/called_code.h"
#include "core/source/foreign_text.h"
#include "core/source/input_files.h"
#include "core/source/launch_sites.h"
#include "core/source/nvcc_code.h"
#include "core/source/pasted_characters.h"
#include "core/source/text_file.h"
#include "core/source/vocabulary.h"

namespace kernelpad {
namespace {

constexpr const char* kAskDoctorForNvcc = "kpad doctor says how to get an nvcc that works.";

Compilation withoutCpp20(Compilation compilation, const SourceFile& file,
                         const Experiment& experiment) {
  compilation.diagnostics.append(
      file.diagnostic(*experiment.options.span,
                      "NVRTC " + versionText(compilation.compilerVersion) + " has no C++20"));
  compilation.diagnostics.last().hint = "Take the option out, or use NVRTC 12 or later.";
  return compilation;
}

/// Which image the device would run, or why it would run none.
Result<ImageKind> imageToRun(const UnitBuilder& units, const DeviceInfo& device) {
  if (units.code.launchesFromDevice()) {
    return codeProblem(
        "A kernel of this file launches another, which Kernelpad compiles but cannot run.",
        "Make each of those launches a //> launch line.");
  }
  if (units.experiment.variants.isEmpty() && hasDirectivesToEvaluate(units.experiment)) {
    return codeProblem("The file does not say what to run.",
                       "Add a line such as: //> launch kernel<<<1, 32>>>()");
  }
  return imageFor(units.compiler, units.target, device);
}

/// Gives the compilation all that a compile of the user's own unit shows.
PtxOutline takeKernels(const cuda::NvrtcOutput& output, const TranslationUnit& unit,
                       const UnitBuilder& units, const DeviceInfo& device,
                       Compilation& compilation) {
  PtxOutline outline(output.ptx, units.file().name());
  compilation.diagnostics += mapKernelLog(output, unit, units.file(), outline);
  if (output.failure) return outline;
  if (!units.experiment.options.flags.contains("--disable-warnings")) {
    compilation.diagnostics += findAccidentalDoubles(output.ptx, outline, units.file());
    compilation.diagnostics += performanceWarnings(output, outline, units.file());
  }
  compilation.kernels = listKernels(outline, output.log, units.sources);
  compilation.ptx = output.ptx;
  compilation.cubin = output.cubin;
  if (const Result<ImageKind> loadable = imageFor(units.compiler, units.target, device))
    compilation.loadable = *loadable;
  return outline;
}

QList<bool> admitCombinations(const QList<QStringList>& assignments, const cuda::Nvrtc& nvrtc,
                              const UnitBuilder& units) {
  QList<Experiment> combinations;
  for (const QStringList& own : assignments) {
    Experiment& experiment = combinations.emplace_back(units.experiment);
    for (const QString& assignment : own) {
      if (!assign(experiment, assignment)) return {};
    }
  }
  if (combinations.isEmpty()) return {};
  const cuda::NvrtcOutput output =
      jobOf(nvrtc, units, units.conditions(combinations, combinations.size() == 1).input).compile();
  if (output.failure) return {};
  return evaluateConditions(output.ptx, combinations.size()).value_or(QList<bool>());
}

QString standaloneText(Program program, const QByteArray& harnessPtx, const UnitBuilder& units,
                       Compilation& compilation) {
  describeCode(program, compilation.ptx, harnessPtx);
  const auto shapes = previewShapes(program, harnessPtx);
  const Result<QString> text = shapes ? writeStandalone({units.sources, units.experiment,
                                                         units.code, program, *shapes, compilation})
                                      : codeProblem(shapes.error().message);
  if (!text) compilation.whyNotRunnable = text.error();
  return text.value_or(QString());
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
  describeCode(program, compilation.ptx, harness.ptx);
  compilation.program = program;
}

bool mentionsKernel(const SourceSet& sources) {
  return std::ranges::any_of(sources.sources(), [](const Source& source) {
    return mentions(source.code, {"__global__"}) ||
           std::ranges::any_of(source.hashLines, [&](const std::vector<Token>& line) {
             return mentions(line, {"__global__"});
           });
  });
}

void prepareSecondPass(CompileRequest request, Compilation& compilation) {
  if (request.secondPass)
    compilation.ptx += secondPassAnnotations(compilation.diagnostics,
                                             {request.name, bytesToCompile(request.text)});
  if (request.forDebugger) compilation.ptx += debuggerAnnotations();
  if (!compilation.program || !request.device.simulated) return;
  request.headers = compilation.headers;
  request.compiler = compilation.compiler();
  compilation.program->source = cbor::write(request).toCbor();
}

/// Beside kernels that compile, such text has been set aside as host code, and does no harm.
void nameForeignText(const SourceFile& file, Compilation& compilation) {
  if (compilation.ok() && !compilation.kernels.isEmpty()) return;
  if (const auto foreign = findForeignText(file)) compilation.diagnostics.prepend(*foreign);
}

}  // namespace

Compiler::Compiler() {
  compilers_ = cuda::Nvrtc::findAll(survey_.skipped);
  for (const cuda::Nvrtc& nvrtc : std::as_const(compilers_)) survey_.compilers.append(nvrtc.info());
  survey_.nvdisasm = cuda::findTools("nvdisasm").value(0);
  survey_.computeSanitizer = cuda::findTools("compute-sanitizer").value(0);
  survey_.nsightCompute = cuda::findTools("ncu").value(0);
}

Compilation Compiler::compile(const CompileRequest& request) { return carryOut({request}); }

QList<bool> Compiler::admit(const CompileRequest& request, const QList<QStringList>& combinations) {
  QList<bool> admitted;
  carryOut({request, [&](const cuda::Nvrtc& nvrtc, const UnitBuilder& units) {
              admitted = admitCombinations(combinations, nvrtc, units);
            }});
  return admitted;
}

ExportedProgram Compiler::exportProgram(CompileRequest request) {
  request.goal = CompileGoal::Code;
  ExportedProgram exported;
  exported.compilation = carryOut({request, nullptr, &exported.text});
  return exported;
}

Compilation Compiler::carryOut(const Task& request) {
  QElapsedTimer timer;
  timer.start();
  Result<Compilation> compilation = tryCompile(request);
  if (!compilation) return {compilation.error()};
  prepareSecondPass(request, *compilation);
  compilation->milliseconds = static_cast<double>(timer.nsecsElapsed()) / 1e6;
  kernels_.prepareForMore(request.goal == CompileGoal::Diagnostics);
  uninstantiated_.prepareForMore(false);
  harnessCheck_.prepareForMore(false);
  harness_.prepareForMore(false);
  return *compilation;
}

Result<Compilation> Compiler::tryCompile(const Task& request) {
  if (compilers_.isEmpty()) {
    return machineProblem("NVRTC, NVIDIA's compiler library, was not found.",
                          compilerRemedy(request.device));
  }
  KERNELPAD_TRY(checkTextLimits(request.text, request.name));
  Compilation compilation;
  const SourceFile file(request.name, bytesToCompile(request.text));
  // The compiler would report each of their bytes, and nothing of use.
  if (const std::optional<Diagnostic> pasted = findPastedCharacters(file))
    return Compilation{.diagnostics = {*pasted}};
  Experiment experiment = parseExperiment(file, compilation.diagnostics);
  KERNELPAD_TRY(applyOverrides(experiment, request, compilation.ok()));

  std::optional<Target> wanted;
  if (!experiment.options.target.isEmpty()) {
    const Result<Target> parsed = parseTarget(experiment.options.target);
    KERNELPAD_TRY(parsed);
    wanted = *parsed;
  }
  Result<Toolchain> toolchain = chooseToolchain(survey_.compilers, wanted, request.device);
  if (!toolchain && wanted && request.target.isEmpty()) {
    compilation.diagnostics.append(
        file.diagnostic(*experiment.options.span, toolchain.error().message));
    compilation.diagnostics.last().hint = toolchain.error().remedy;
    return compilation;
  }
  KERNELPAD_TRY(toolchain);
  toolchain->target.ptxOnly |= request.secondPass;
  const cuda::Nvrtc& nvrtc = compilers_.at(toolchain->compiler);
  compilation.target = toolchain->target.name();
  compilation.compilerVersion = nvrtc.info().library.version;

  const SourceSet sources(file,
                          {inputFoldersOf(request.name, experiment, request.includeFolders),
                           nvrtc.info().includeFolders},
                          request.headers);
  const QList<FileStamp> loaded = findLoadedFiles(sources, experiment, compilation.diagnostics);
  if (compilation.ok()) takeSizesFromFiles(experiment, sources, compilation.diagnostics);
  if (compilation.ok()) {
    resolveBuiltInNames(experiment, sources,
                        request.device.multiprocessors.value_or(kSimulatedMultiprocessors),
                        compilation.diagnostics);
  }
  resolveCalls(experiment, sources);
  const bool bare = compilation.ok() && !hasDirectivesToEvaluate(experiment);
  const QByteArrayList instances = bare ? instancesLaunched(sources) : QByteArrayList();
  DeviceCode code = extractDeviceCode(sources, experiment, instances);
  if (!hasCpp20(nvrtc.info())) {
    if (experiment.options.standard >= 20) return withoutCpp20(compilation, file, experiment);
    // The compiler then points at each designated initialiser, and the hint says why.
    code.standard = experiment.options.standard;
  }
  const SourceRewrite rewrite(file.name(), code, experiment);
  const UnitBuilder units{sources,
                          experiment,
                          code,
                          rewrite,
                          nvrtc.info(),
                          toolchain->target,
                          request.device.simulated && request.exported == nullptr,
                          nullptr,
                          request.forDebugger};
  if (request.compiler == CompilerChoice::Nvcc) {
    const Result<const cuda::Nvcc*> nvcc = chooseNvcc(*toolchain, request.device);
    KERNELPAD_TRY(nvcc);
    compileWithNvcc(request, nvrtc, units, **nvcc, instances, compilation);
    if (compilation.problem) return tl::unexpected(*compilation.problem);
  } else {
    compileUnits(request, nvrtc, units, instances, compilation);
    compilation.diagnostics += remarksOn(sources, code);
    // What a file calls has its kernels compiled by nvcc in any case.
    const bool lacksKernels = compilation.kernels.isEmpty() && experiment.calls().isEmpty();
    compilation.needsNvcc |=
        compilation.ok() && (lacksKernels ? mentionsKernel(sources) : !code.doubts.isEmpty());
    if (compilation.ok() && lacksKernels) compilation.diagnostics += remarkOnNoKernel(sources);
    // nvcc has no such option.
    if (experiment.options.flags.contains("--device-as-default-execution-space"))
      compilation.needsNvcc = false;
  }
  nameForeignText(file, compilation);
  compilation.setAside = rangesOf(code.setAside, file);
  compilation.dependencies = sources.dependencies() + loaded;
  if (compilation.program) compilation.headers = sources.headerTexts();
  if (request.goal == CompileGoal::Diagnostics) compilation.terms = termsOf(sources, experiment);
  return compilation;
}

Result<const cuda::Nvcc*> Compiler::chooseNvcc(const Toolchain& toolchain,
                                               const DeviceInfo& device) {
  const CompilerInfo& nvrtc = survey_.compilers.at(toolchain.compiler);
  QList<SkippedLibrary> skipped;
  if (nvccs_.isEmpty()) nvccs_ = cuda::Nvcc::findAll(skipped);
  if (nvccs_.isEmpty()) return machineProblem("nvcc was not found.", kAskDoctorForNvcc);
  if (cuda::Nvcc::findHostCompiler().isEmpty())
    return machineProblem("nvcc needs g++, which was not found.", kHostCompilerRemedy);
  for (const cuda::Nvcc& nvcc : std::as_const(nvccs_)) {
    if (canStandIn(nvcc.info(), nvrtc, toolchain.target, device)) return &nvcc;
  }
  return machineProblem(
      QString("No nvcc on this machine makes code for %1 that the device can load.")
          .arg(toolchain.target.name()),
      nvccRemedy(nvrtc.library.version));
}

void Compiler::compileUnits(const Task& request, const cuda::Nvrtc& nvrtc, const UnitBuilder& units,
                            const QByteArrayList& instances, Compilation& compilation) {
  if (request.instead) {
    if (compilation.ok()) request.instead(nvrtc, units);
  } else if (compilation.ok() && !hasDirectivesToEvaluate(units.experiment)) {
    buildBare(request, nvrtc, units, instances, compilation);
  } else {
    build(request, nvrtc, units, compilation);
  }
  addHints(compilation.diagnostics, units);
}

void Compiler::compileWithNvcc(const Task& request, const cuda::Nvrtc& nvrtc,
                               const UnitBuilder& forNvrtc, const cuda::Nvcc& nvcc,
                               const QByteArrayList& instances, Compilation& compilation) {
  compilation.nvccVersion = nvcc.info().library.version;
  const auto attempt = [&](HostCode hostCode) {
    const bool whole = hostCode == HostCode::Kept;
    const DeviceCode code =
        codeForNvcc(forNvrtc.sources, forNvrtc.experiment, forNvrtc.code, hostCode);
    const SourceRewrite rewrite(forNvrtc.file().name(), code, forNvrtc.experiment);
    Compilation result = compilation;
    // Host code that is kept makes its own instances.
    compileUnits(request, nvrtc,
                 {forNvrtc.sources, forNvrtc.experiment, code, rewrite, forNvrtc.compiler,
                  forNvrtc.target, forNvrtc.simulated, &nvcc, forNvrtc.forDebugger},
                 whole ? QByteArrayList() : instances, result);
    result.diagnostics +=
        whole ? remarksOnWhole(forNvrtc.file(), code) : remarksOn(forNvrtc.sources, code);
    result.needsNvcc = false;
    return result;
  };
  // PyTorch's own headers take a minute, so they are only for what their stand-in lacks.
  std::optional<Compilation> deviceCode;
  if (forNvrtc.code.usesTorchStandIn()) deviceCode = attempt(HostCode::SetAside);
  if (!deviceCode || !deviceCode->ok()) {
    nvccLackedHeader_ = false;
    const Compilation whole = attempt(HostCode::Kept);
    if (!nvccLackedHeader_) {
      compilation = whole;
      return;
    }
  }
  compilation = deviceCode ? *deviceCode : attempt(HostCode::SetAside);
}

void Compiler::noteFailure(const cuda::NvrtcOutput& output, Compilation& compilation) {
  if (!output.failure) return;
  if (output.failure->code == cuda::Nvcc::kCannotWork) {
    compilation.problem = {Problem::Cause::Machine, output.failure->meaning, kAskDoctorForNvcc};
  }
  nvccLackedHeader_ |= lacksHeader(output.log);
  // A sweep meets this limit at many points, and it is the same under both compilers.
  compilation.needsNvcc |= !output.log.contains("uses too much shared data");
}

void Compiler::buildBare(const Task& request, const cuda::Nvrtc& nvrtc, const UnitBuilder& units,
                         const QByteArrayList& instances, Compilation& compilation) {
  TranslationUnit unit = units.kernels(instances);
  cuda::NvrtcOutput output = compileKernels(kernels_, jobOf(nvrtc, units, unit.input));
  // The instances are a guess. An error is the user's only if it lies in the user's code.
  if (output.failure && !instances.isEmpty() && !failsOnlyInSources(output, units.sources)) {
    unit = units.kernels(false);
    output = compileKernels(uninstantiated_, jobOf(nvrtc, units, unit.input));
  }
  takeKernels(output, unit, units, request.device, compilation);
  noteFailure(output, compilation);
  if (!compilation.ok() || !request.asksWhetherItRuns()) return;
  if (const Result<ImageKind> image = imageToRun(units, request.device); !image) {
    compilation.whyNotRunnable = image.error();
  } else if (compilation.kernels.isEmpty()) {
    compilation.whyNotRunnable = {Problem::Cause::UserCode, "The file has no kernel to run.",
                                  "A kernel is a function marked __global__."};
  }
  compilation.bare = !compilation.whyNotRunnable;
  if (!compilation.bare || request.goal != CompileGoal::Program) return;
  const Result<Proposal> proposal = proposeFor(compilation.kernels, units.sources, request);
  if (proposal) compilation.proposal = *proposal;
  if (!proposal) compilation.whyNotRunnable = proposal.error();
}

void Compiler::build(const Task& request, const cuda::Nvrtc& nvrtc, const UnitBuilder& units,
                     Compilation& compilation) {
  const SourceFile& file = units.file();
  // With a //> line left out, the others would fail for want of it.
  const bool binds = compilation.ok();
  const bool evaluates = binds && request.goal != CompileGoal::Kernels;
  const Result<ImageKind> image = imageToRun(units, request.device);

  const TranslationUnit harnessUnit = evaluates ? units.harness() : TranslationUnit();
  const CompileJob harnessJob = jobOf(nvrtc, units, harnessUnit.input);
  const bool checksOnly = request.goal == CompileGoal::Diagnostics && units.nvcc == nullptr &&
                          !harness_.hasFinished(harnessJob);
  CachedCompile::Output harness;
  if (evaluates) {
    harness = checksOnly
                  ? harnessCheck_.start(jobOf(nvrtc, units, units.frontEndOnly(harnessUnit.input)))
                  : harness_.start(harnessJob);
  }
  const CompileJob supportJob{&nvrtc, units.support()};
  CachedCompile::Output support;
  if (request.goal == CompileGoal::Program && image) support = support_.start(supportJob);

  TranslationUnit unit = units.kernels(binds);
  cuda::NvrtcOutput output = compileKernels(kernels_, jobOf(nvrtc, units, unit.input));
  const bool harnessFailed = evaluates && harness.get().failure;
  if (harnessFailed && output.failure) {
    // Only without the bindings does it show whether the code or a //> line is at fault.
    unit = units.kernels(false);
    output = compileKernels(kernels_, jobOf(nvrtc, units, unit.input));
  }
  const PtxOutline outline = takeKernels(output, unit, units, request.device, compilation);
  noteFailure(output, compilation);
  if (evaluates) {
    noteFailure(harness.get(), compilation);
    compilation.diagnostics +=
        mapHarnessLog(harness.get(), harnessUnit, file, output.failure.has_value());
  }
  if (!compilation.ok()) return;
  if (!image && request.asksWhetherItRuns()) compilation.whyNotRunnable = image.error();
  if (units.experiment.variants.isEmpty() || !evaluates) return;

  // A run is likely to follow. One compile at a time, or fast typing would pile them up.
  if (request.goal == CompileGoal::Diagnostics && !support_.busy()) support_.start(supportJob);
  if (checksOnly) {
    compilation.launchesPending = harnessJob.repeatable;
    if (harnessJob.repeatable && !harness_.busy()) harness_.start(harnessJob);
    return;
  }
  Program program =
      describeProgram(units.sources, units.experiment, output.symbols, harness.get().symbols);
  compilation.diagnostics +=
      describeStructs(program, units, harnessJob, harness.get().ptx, structs_);
  if (!compilation.ok()) return;
  program.sourceName = compiledNameOf(file.name());
  compilation.launches = preview_.launchesOf(program, harness.get().ptx);
  program.variables = outline.variables();
  if (request.exported == nullptr)
    addCalls(request, units, harness.get().symbols, output.ptx, program, compilation);
  if (request.exported != nullptr)
    *request.exported = standaloneText(program, harness.get().ptx, units, compilation);
  if (!support.valid()) return;

  addImages(program, harness.get(), support.get(), compilation);
  if (!compilation.program) return;
  if (request.device.simulated)
    compilation.program->kernels += firstPassAnnotations(output.log, units.experiment);
  if (request.secondPass) return;
  cases_.addTo(compilation, request, units, harness_, harness.get().symbols,
               [&](const cuda::NvrtcInput& input) { return jobOf(nvrtc, units, input); });
}

}  // namespace kernelpad

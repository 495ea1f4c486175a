#include "core/engine/marking/submission_compiler.h"

#include "core/base/replacing.h"
#include "core/engine/compile/hints.h"
#include "core/engine/compile/log_mapper.h"
#include "core/engine/compile/overrides.h"
#include "core/engine/compile/simulator_annotations.h"
#include "core/engine/compile/unit_jobs.h"
#include "core/source/input_files.h"
#include "core/source/kernel_scanner.h"
#include "core/source/pasted_characters.h"
#include "core/source/submission_text.h"
#include "core/source/text_file.h"

namespace kernelpad {
namespace {

Experiment linesOfExercise(const CompileRequest& exercise) {
  QList<Diagnostic> ignored;
  Experiment experiment = parseExperiment({exercise.name, bytesToCompile(exercise.text)}, ignored);
  // The exercise has compiled with these.
  static_cast<void>(applyOverrides(experiment, exercise, true));
  return experiment;
}

/// What the exercise's lines say of how kernels are compiled.
Experiment settingsOf(CompileRequest exercise, bool secondPass) {
  exercise.secondPass = secondPass;
  const Experiment whole = linesOfExercise(exercise);
  Experiment settings{
      .tunes = whole.tunes,
      .options = whole.options,
      .smCount = exercise.device.multiprocessors.value_or(kSimulatedMultiprocessors)};
  // Else a submission could show the second pass other code than the first.
  settings.options.macros.append({"__CUDACC_DEBUG__"});
  return settings;
}

/// Moves the #include lines for CUDA's headers before all of the submission, and checks the rest.
std::optional<Diagnostic> sealCode(DeviceCode& code, const SourceSet& sources) {
  static const QRegularExpression cudaHeader(
      R"((?m)^ *#include <[\w+-][\w.+-]*(?:/[\w+-][\w.+-]*)*> *$)");
  QList<SourceFile> files;
  const auto seal = [&](QByteArray& text, const QString& name, qsizetype from) {
    text = replacedEach(QString::fromLatin1(text), cudaHeader, [&](const auto& match) {
             code.standIns += match.captured().toLatin1() + '\n';
             return QString();
           }).toLatin1();
    files.append({name, text.mid(from)});
  };
  seal(code.text, SubmissionFiles::kMainFile, 0);
  for (const auto& [key, text] : code.headers.asKeyValueRange()) {
    const size_t source = key.mid(key.indexOf('/') + 1).toULongLong();
    // Its first line is Kernelpad's own #line.
    seal(text, sources.sources()[source].file.name(), text.indexOf('\n') + 1);
  }
  code.leadingIncludes.clear();
  for (const SourceFile& file : std::as_const(files)) {
    if (std::optional<Diagnostic> pasted = findPastedCharacters(file)) return pasted;
  }
  return findStrayDirective(files, DeviceCode::kLocalHeaderPrefix);
}

/// Empties the kernels that launch others, which cannot run, unless the exercise launches them.
QByteArray withoutIdleLaunchers(const QByteArray& text, const QByteArrayList& launched) {
  if (!text.contains("<<<")) return text;
  const SourceFile file({}, text);
  Splices bodies;
  for (const ScannedKernel& kernel : scanKernels(file)) {
    const QByteArray body = file.textOf(kernel.body);
    const auto isIt = [&](const QByteArray& name) {
      return QString(name).section('<', 0, 0).section("::", -1) == kernel.name;
    };
    if (body.contains("<<<") && std::ranges::none_of(launched, isIt))
      bodies[kernel.body.offset] = {kernel.body.length,
                                    '{' + QByteArray(body.count('\n'), '\n') + '}'};
  }
  return spliced(text, bodies);
}

/// An exchange whose old value nothing reads is a store, and must be counted as one.
QByteArray withExchangesAsStores(const QByteArray& ptx) {
  static const QRegularExpression exchange(R"(\batom\.global\.exch(\.b\d+)\s+(%\w+),)");
  const QString text = QString::fromLatin1(ptx);
  return replacedEach(
             text, exchange,
             [&](const QRegularExpressionMatch& match) {
               // Each function numbers its registers afresh, and ends with a brace at the start of
               // a line.
               const qsizetype start = text.lastIndexOf("\n{\n", match.capturedStart()) + 1;
               const QString function =
                   text.mid(start, text.indexOf("\n}\n", match.capturedEnd()) - start);
               const bool unread =
                   function.count(QRegularExpression(match.captured(2) + R"(\b)")) == 1;
               return unread ? "st.relaxed.gpu.global" + match.captured(1) : match.captured();
             })
      .toLatin1();
}

bool limitsStores(const Program& exercise) {
  return std::ranges::any_of(exercise.requirements, [](const ProgramRequirement& each) {
    return each.count.startsWith("global_store_");
  });
}

/// Inline assembly could write the annotations that steer the simulator's checks.
bool forgesAnnotations(const QByteArray& ptx) {
  static const QRegularExpression annotation(R"("\s*kernelpad\s)");
  return QString::fromLatin1(ptx).contains(annotation);
}

}  // namespace

SubmissionCompiler::SubmissionCompiler() {
  QList<SkippedLibrary> skipped;
  compilers_ = cuda::Nvrtc::findAll(skipped);
}

Result<void> SubmissionCompiler::setExercise(const CompiledExercise& exercise) {
  if (compilers_.isEmpty())
    return machineProblem("NVRTC, NVIDIA's compiler library, was not found.");
  exercise_ = exercise;
  const CompileRequest& source = exercise.source;
  const Experiment experiment = linesOfExercise(source);
  // A bundled exercise has no folder.
  courseFolders_ = source.name.startsWith('/')
                       ? inputFoldersOf(source.name, experiment, source.includeFolders)
                       : QStringList();
  std::optional<Target> wanted;
  if (const Result<Target> named = parseTarget(experiment.options.target)) wanted = *named;
  QList<CompilerInfo> infos;
  for (const cuda::Nvrtc& nvrtc : std::as_const(compilers_)) infos.append(nvrtc.info());
  return chooseToolchain(infos, wanted, source.device).map([this](const Toolchain& chosen) {
    nvrtc_ = &compilers_.at(chosen.compiler);
    target_ = chosen.target;
  });
}

tl::expected<SubmissionFiles, Diagnostic> SubmissionCompiler::read(
    const Submission& submission) const {
  return readSubmission(submission, exercise_, courseFolders_, nvrtc_->info().includeFolders);
}

SubmittedKernels SubmissionCompiler::compile(const SubmissionFiles& files, bool secondPass) {
  SubmittedKernels kernels = compileDeviceCode(files, secondPass);
  if (files.pasted && !kernels.errors.isEmpty()) kernels.errors.prepend(*files.pasted);
  if (!secondPass && limitsStores(exercise_.program))
    kernels.ptx = withExchangesAsStores(kernels.ptx);
  return kernels;
}

SubmittedKernels SubmissionCompiler::compileDeviceCode(const SubmissionFiles& files,
                                                       bool secondPass) {
  const QList<WantedSymbol> wanted = symbolsWantedBy(exercise_.program);
  QByteArrayList names;
  for (const WantedSymbol& each : wanted) names.append(each.expression().mid(1));
  const SourceFile file(SubmissionFiles::kMainFile, withoutIdleLaunchers(files.text, names));
  Experiment settings = settingsOf(exercise_.source, secondPass);
  // assert() is defined before the submission's own line is read.
  static const QRegularExpression noAsserts(R"((?m)^ *# *define +NDEBUG\b)");
  if (QString::fromLatin1(files.text).contains(noAsserts))
    settings.options.macros.append({"NDEBUG", QString("")});
  const SourceSet sources(file, {{SubmissionFiles::kFolder}, nvrtc_->info().includeFolders},
                          files.headers);
  DeviceCode code = extractDeviceCode(sources, settings, names);
  if (!hasCpp20(nvrtc_->info())) code.standard = settings.options.standard;
  if (const std::optional<Diagnostic> stray = sealCode(code, sources)) return {stray};
  if (code.launchesFromDevice())
    return {Diagnostic{.message = "A kernel launches another, which Kernelpad cannot run."}};

  const SourceRewrite rewrite(file.name(), code, settings);
  Target target = target_;
  target.ptxOnly |= secondPass;
  const UnitBuilder units{sources, settings, code, rewrite, nvrtc_->info(), target, true};
  constexpr size_t kMostCaches = 12;
  const std::pair key(secondPass, code.standIns);
  if (caches_.size() == kMostCaches && !caches_.contains(key)) caches_.clear();
  CachedCompile& cache = caches_[key];
  TranslationUnit unit;
  cuda::NvrtcOutput output;
  // The compiler refuses a name that is missing or overloaded. Only templates need theirs.
  QByteArrayList templates = names;
  templates.removeIf([](const QByteArray& name) { return !name.contains('<'); });
  for (const QByteArrayList& asked : {names, templates, QByteArrayList()}) {
    unit = units.kernels(asked);
    output = compileKernels(cache, jobOf(*nvrtc_, units, unit.input));
    if (!output.failure || failsOnlyInSources(output, sources)) break;
  }
  if (output.symbols.size() != names.size()) output.symbols.clear();
  cache.prepareForMore(false);

  const PtxOutline outline(output.ptx, file.name());
  QList<Diagnostic> diagnostics = mapKernelLog(output, unit, file, outline);
  if (output.failure) {
    addHints(diagnostics, units);
    diagnostics.removeIf(
        [](const Diagnostic& each) { return each.severity != Diagnostic::Severity::Error; });
    return {.errors = diagnostics};
  }
  if (forgesAnnotations(output.ptx))
    return {Diagnostic{.message = "A submission's assembly may not hold Kernelpad's own pragmas."}};
  SubmittedKernels kernels{.variables = outline.variables()};
  kernels.symbols = matchSymbols(wanted, output.symbols, output.ptx, outline, kernels.errors);
  kernels.ptx = output.ptx + (secondPass ? secondPassAnnotations(diagnostics, file)
                                         : firstPassAnnotations(output.log, settings));
  return kernels;
}

}  // namespace kernelpad

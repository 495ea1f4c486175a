#include "core/engine/programs/program_build.h"

#include <QCryptographicHash>
#include <QDir>
#include <QElapsedTimer>
#include <QThreadPool>
#include <QUuid>

#include <future>

#include "core/assembly/ptx_outline.h"
#include "core/base/cbor.h"
#include "core/base/compiled_name.h"
#include "core/base/version.h"
#include "core/engine/compile/hints.h"
#include "core/engine/compile/kernel_list.h"
#include "core/engine/compile/log_mapper.h"
#include "core/engine/compile/simulator_annotations.h"
#include "core/engine/programs/build_cache.h"
#include "core/engine/programs/line_table.h"
#include "core/engine/programs/linking.h"
#include "core/engine/programs/program_options.h"
#include "core/hardware/toolchain.h"
#include "core/source/foreign_text.h"
#include "core/source/host_call_sites.h"
#include "core/source/host_warnings.h"
#include "core/source/input_files.h"
#include "core/source/macro_listing.h"
#include "core/source/nvcc_code.h"
#include "core/source/pasted_characters.h"
#include "core/source/text_file.h"

namespace kernelpad {
namespace {

constexpr qint64 kMostProgramBytes = qint64{1} << 30;
constexpr const char* kBuildRecord = "build.cbor";

/// One of the program's files, on its way to an object.
struct ProgramUnit {
  std::unique_ptr<SourceSet> sources;
  DeviceCode code;
  cuda::NvrtcInput input;
  std::unique_ptr<cuda::ScratchFolder> folder;
  cuda::NvrtcOutput output;

  const SourceFile& file() const { return sources->sources()[0].file; }
  bool hasDeviceCode() const { return input.name.endsWith(".cu"); }
};

/// Whatever is neither C nor plain C++ is taken for CUDA.
QString unitNameFor(const SourceFile& file) {
  const QString suffix = QFileInfo(file.name()).suffix().toLower();
  const bool hostOnly =
      !mentions(file.tokens(), {"__global__"}) || !QByteArray(file.text()).contains("<<<");
  if (hostOnly && suffix == "c") return "kernelpad-unit.c";
  if (hostOnly && QStringList{"cpp", "cc", "cxx"}.contains(suffix)) return "kernelpad-unit.cpp";
  return "kernelpad-unit.cu";
}

bool usesOpenMp(const SourceSet& set) {
  return std::ranges::any_of(set.sources(), [](const Source& source) {
    return std::ranges::any_of(source.hashLines, [](const std::vector<Token>& line) {
      return line.size() > 2 &&
             mentions(Tokens(line).first(std::min<size_t>(line.size(), 4)), {"omp"});
    });
  });
}

class ProgramBuilder {
 public:
  explicit ProgramBuilder(const BuildRequest& request) : request_(request) {}

  ProgramBuild build;

  Result<void> run() {
    KERNELPAD_TRY(readFiles());
    if (!compilation().ok()) return {};
    KERNELPAD_TRY(chooseNvcc());
    prepareUnits();
    const QByteArray key = keyOfBuild();
    if (reuse(key)) return {};
    auto support = std::async(std::launch::async, [this]() -> Result<QString> {
      if (makesLibrary()) return {};
      return supportObject(*nvcc_, request_.device.simulated, options().programFlags);
    });
    KERNELPAD_TRY(compileUnits());
    const Result<QString> supportPath = support.get();
    if (!compilation().ok()) return {};
    build.compiled = true;
    KERNELPAD_TRY(supportPath);
    return link(*supportPath, key);
  }

 private:
  Compilation& compilation() { return build.compilation; }
  CompilerOptions& options() { return lines_.experiment.options; }
  bool makesLibrary() const { return request_.calls && !request_.device.simulated; }

  Result<void> readFiles() {
    if (request_.files.isEmpty()) return usageProblem("A program needs a file.");
    for (const SourceText& source : request_.files) {
      KERNELPAD_TRY(checkTextLimits(source.text, source.name));
      const SourceFile& file = files_.emplace_back(source.name, bytesToCompile(source.text));
      if (const std::optional<Diagnostic> pasted = findPastedCharacters(file)) {
        compilation().diagnostics.append(*pasted);
      } else {
        readProgramLines(file, lines_, compilation().diagnostics);
      }
    }
    for (const QString& definition : request_.definitions) {
      const std::optional<Macro> macro = parseMacro(definition);
      if (!macro) return usageProblem(QString("\"%1\" is not NAME or NAME=VALUE.").arg(definition));
      options().macros.append(*macro);
    }
    if (request_.device.simulated &&
        options().programFlags.contains("--relocatable-device-code=true"))
      return codeProblem("The simulator cannot run device code that is linked across files (-rdc).",
                         "Put the device functions in a header, or run the program on a GPU.");
    return {};
  }

  Result<void> chooseNvcc() {
    QList<SkippedLibrary> skipped;
    nvccs_ = cuda::Nvcc::findAll(skipped);
    if (nvccs_.isEmpty())
      return machineProblem(QString(request_.calls ? "A call" : "A whole program") +
                                " needs nvcc, which was not found.",
                            "kpad doctor says how to get an nvcc that works.");
    if (cuda::Nvcc::findHostCompiler().isEmpty())
      return machineProblem("nvcc needs g++, which was not found.", kHostCompilerRemedy);
    std::optional<Target> wanted;
    if (const QString name = request_.target.isEmpty() ? options().target : request_.target;
        !name.isEmpty()) {
      const Result<Target> parsed = parseTarget(name);
      KERNELPAD_TRY(parsed);
      wanted = *parsed;
    }
    QList<CompilerInfo> compilers;
    for (const cuda::Nvcc& nvcc : std::as_const(nvccs_)) compilers.append(nvcc.info());
    const Result<Toolchain> toolchain =
        chooseToolchain(compilers, wanted, request_.device)
            .and_then([&](const Toolchain& chosen) {
              return imageFor(compilers[chosen.compiler], chosen.target, request_.device)
                  .map([&](ImageKind /*kind*/) { return chosen; });
            })
            .map_error([](Problem problem) {
              problem.message.replace("NVRTC", "nvcc");
              return problem;
            });
    KERNELPAD_TRY(toolchain);
    nvcc_ = &nvccs_.at(toolchain->compiler);
    target_ = toolchain->target;
    // The debug build keeps the runtime's unused device functions, whose callees ptxas would miss.
    target_.ptxOnly |= request_.forDebugger;
    compilation().target = target_.name();
    compilation().nvccVersion = nvcc_->info().library.version;
    return {};
  }

  void prepareUnits() {
    const QDir mainFolder = QFileInfo(files_[0].name()).absoluteDir();
    const QString include = QFileInfo(nvcc_->info().library.path).path() + "/../include";
    QList<HeaderText> headers = request_.headers;
    for (HeaderText& header : headers) header.path = mainFolder.filePath(header.path);
    for (const SourceFile& file : files_) {
      ProgramUnit& unit = units_.emplace_back();
      unit.sources = std::make_unique<SourceSet>(
          file,
          IncludeFolders{inputFoldersOf(file.name(), lines_.experiment, request_.includeFolders),
                         {include, include + "/cccl"}},
          headers);
      unit.code = codeForNvcc(*unit.sources, lines_.experiment, {}, HostCode::Kept);
      if (usesOpenMp(*unit.sources)) options().programFlags << "--compiler-options=-fopenmp";
      compilation().dependencies += unit.sources->dependencies();
    }
    options().programFlags.removeDuplicates();
    for (ProgramUnit& unit : units_) unit.input = inputOf(unit, mainFolder.path());
  }

  cuda::NvrtcInput inputOf(const ProgramUnit& unit, const QString& mainFolder) {
    cuda::NvrtcInput input;
    input.name = request_.calls ? "kernelpad-unit.cu" : unitNameFor(unit.file());
    input.source =
        "#line 1 \"" + compiledNameOf(unit.file().name()).toUtf8() + "\"\n" + unit.code.text + '\n';
    input.headers = unit.code.headers;
    input.options = options().flags + options().programFlags;
    // With DWARF 5, binutils can name the wrong file for a line.
    input.options << "--gpu-architecture=" + target_.name() << "--compiler-options=-gdwarf-4,-g1"
                  << kVerbosePtxas << "--pre-include=kernelpad/macros.h"
                  << cuda::Nvcc::kShortFolder + compiledNameOf(mainFolder);
    if (!input.name.endsWith(".c")) input.options << QString("--std=c++%1").arg(options().standard);
    if (request_.forDebugger) {
      input.options.removeAll("--dopt=on");
      input.options.removeAll("--device-debug");
      input.options << "--device-debug" << cuda::kNvccKeepsVariables;
      if (input.name.endsWith(".cu")) input.source += macroListingCode(*unit.sources);
    } else if (request_.device.simulated && !options().flags.contains("--device-debug"))
      input.options << "--generate-line-info";
    // A call in tail position would leave no trace of its line.
    input.options << "--compiler-options=-fno-optimize-sibling-calls";
    const QStringList& folders = unit.sources->folders().user;
    input.options << cuda::Nvcc::kOwnFolder + folders.first();
    for (const QString& folder : folders.mid(unit.sources->needsOwnFolderAsInclude() ? 0 : 1))
      input.options << "--include-path=" + folder;
    QString macros;
    for (const Macro& macro : std::as_const(options().macros)) {
      macros += "#undef " + macro.name.section('(', 0, 0) + '\n';
      if (macro.value) macros += "#define " + macro.name + ' ' + *macro.value + '\n';
      // nvcc reads assert.h before any header of ours.
      if (macro.name == "NDEBUG") input.options.removeAll("-DNDEBUG");
      if (macro.name == "NDEBUG" && macro.value) input.options << "-DNDEBUG";
    }
    input.headers.insert("kernelpad/macros.h", macros.toUtf8());
    if (request_.calls) addGlue(input, request_.calls->code);
    return input;
  }

  void addGlue(cuda::NvrtcInput& input, const QByteArray& code) const {
    input.source += '\n' + code;
    for (const char* name : {"call_status.cuh", "calls.cuh"})
      input.headers.insert(QByteArray("kernelpad/") + name, resource(QString("device/") + name));
    input.options.prepend("--pre-include=kernelpad/calls.cuh");
    // A failed assert is found in the file by its whole path.
    input.options.removeIf(
        [](const QString& each) { return each.startsWith(cuda::Nvcc::kShortFolder); });
    input.options << (makesLibrary()
                          ? "--compiler-options=-fPIC"
                          : QString("-DKERNELPAD_CALL_SOCKET=%1").arg(CallGlue::kSocket));
  }

  QByteArray keyOfBuild() {
    QCborArray all{kVersion, supportKey(*nvcc_, request_.device.simulated, options().programFlags),
                   request_.forAnotherMachine};
    for (const ProgramUnit& unit : units_) {
      // Its standIns have a hash of the headers that nvcc reads from the disk.
      all << (request_.calls ? request_.calls->key : unit.input.source) << unit.code.standIns
          << unit.input.options.join('\n');
      for (const QByteArray& text : unit.input.headers) all << text;
      // Nothing tells when a header that a macro names has changed.
      if (!unit.sources->included(Include::Kind::Opaque).isEmpty())
        all << QUuid::createUuid().toString();
    }
    return QCryptographicHash::hash(all.toCborValue().toCbor(), QCryptographicHash::Sha1);
  }

  bool reuse(const QByteArray& key) {
    const QString folder = build_cache::find(key);
    if (folder.isEmpty()) return false;
    const auto kept = cbor::read<ProgramBuild>(QCborValue::fromCbor(
        readFile(folder + '/' + kBuildRecord, kMostProgramBytes).value_or(QByteArray())));
    if (!kept.executable || QFileInfo(kept.executable->path).size() == 0) return false;
    const QList<FileStamp> dependencies = compilation().dependencies;
    build = kept;
    build.reused = true;
    compilation().dependencies = dependencies;
    return true;
  }

  Result<void> compileUnits() {
    QThreadPool pool;
    for (ProgramUnit& unit : units_) {
      unit.folder = std::make_unique<cuda::ScratchFolder>("program");
      pool.start([this, &unit] {
        unit.output = nvcc_->compileObject(*unit.folder, unit.input);
        // When ptxas is verbose, its figures take the place of its errors.
        if (!unit.output.failure || !unit.output.log.contains("ptxas info")) return;
        cuda::NvrtcInput quiet = unit.input;
        quiet.options.removeAll(kVerbosePtxas);
        unit.output = nvcc_->compileObject(*unit.folder, quiet);
      });
    }
    pool.waitForDone();
    for (const ProgramUnit& unit : units_) {
      const cuda::NvrtcOutput& output = unit.output;
      if (output.failure && output.failure->code == cuda::Nvcc::kCannotWork)
        return machineProblem(output.failure->meaning,
                              "kpad doctor says how to get an nvcc that works.");
      if (request_.calls && output.failure) KERNELPAD_TRY(checkLibrariesFound(output.log));
      const PtxOutline outline(output.ptx, unit.file().name());
      QList<Diagnostic> found = mapKernelLog(output, {.preprocessed = true}, unit.file(), outline);
      const SourceRewrite rewrite(unit.file().name(), unit.code, lines_.experiment);
      // The device code of a file with calls has had its hints, and only errors are shown.
      if (!request_.calls) {
        addHints(found, {*unit.sources, lines_.experiment, unit.code, rewrite, nvcc_->info(),
                         target_, request_.device.simulated, nvcc_});
        found += warningsOnProgram(*unit.sources);
      }
      if (const auto foreign = output.failure ? findForeignText(unit.file()) : std::nullopt)
        found.prepend(*foreign);
      compilation().diagnostics += found;
      if (!output.failure && unit.hasDeviceCode())
        compilation().kernels += listKernels(outline, output.log, *unit.sources);
    }
    return {};
  }

  Result<void> link(const QString& supportPath, const QByteArray& key) {
    LinkJob job{nvcc_,
                {},
                target_,
                options().programFlags,
                request_.device.simulated,
                request_.forAnotherMachine,
                files_[0].name(),
                request_.calls.has_value()};
    for (const ProgramUnit& unit : units_)
      job.objects << unit.folder->path() + '/' + cuda::Nvcc::kObjectName;
    if (!supportPath.isEmpty()) job.objects << supportPath;
    const cuda::ScratchFolder& folder = *units_[0].folder;
    const Result<QList<Diagnostic>> errors = linkProgram(folder, job);
    KERNELPAD_TRY(errors);
    compilation().diagnostics += *errors;
    if (!errors->isEmpty()) return {};

    const QString name = QFileInfo(files_[0].name()).completeBaseName().left(50) + ".out";
    Executable executable{build_cache::folderFor(key) + '/' + name};
    if (!makesLibrary()) KERNELPAD_TRY(describe(folder, executable));
    const Result<QByteArray> bytes = readFile(folder.path() + '/' + kLinkedName, kMostProgramBytes);
    KERNELPAD_TRY(bytes);
    build.executable = executable;
    KERNELPAD_TRY(
        build_cache::store(key, {{name, *bytes}, {kBuildRecord, cbor::write(build).toCbor()}}));
    return {};
  }

  Result<void> describe(const cuda::ScratchFolder& folder, Executable& executable) {
    std::vector<const SourceSet*> sets;
    QStringList files;
    for (const ProgramUnit& unit : units_) {
      sets.push_back(unit.sources.get());
      for (const Source& source : unit.sources->sources()) files << source.file.name();
      if (!unit.hasDeviceCode()) continue;
      executable.modules.append(
          {unit.file().name(),
           unit.output.ptx + (request_.forDebugger
                                  ? debuggerAnnotations()
                                  : firstPassAnnotations(unit.output.log, lines_.experiment))});
    }
    files.removeDuplicates();
    const Result<LineTable> table = readLineTable(folder, kLinkedName, files);
    KERNELPAD_TRY(table);
    executable.capability = target_.capability;
    executable.lines = *table;
    executable.sites = findHostCallSites(sets);
    executable.allowedRaces = lines_.allowedRaces;
    return {};
  }

  const BuildRequest& request_;
  std::deque<SourceFile> files_;
  ProgramLines lines_;
  QList<cuda::Nvcc> nvccs_;
  const cuda::Nvcc* nvcc_ = nullptr;
  Target target_;
  std::deque<ProgramUnit> units_;
};

}  // namespace

ProgramBuild buildProgram(const BuildRequest& request) {
  QElapsedTimer timer;
  timer.start();
  ProgramBuilder builder(request);
  if (const Result<void> done = builder.run(); !done) {
    builder.build.compilation.problem = done.error();
    builder.build.executable.reset();
  }
  builder.build.compilation.milliseconds = static_cast<double>(timer.nsecsElapsed()) / 1e6;
  return builder.build;
}

}  // namespace kernelpad

#include "core/engine/programs/linking.h"

#include <QCryptographicHash>
#include <QDir>
#include <QRegularExpression>
#include <QStandardPaths>

#include "core/base/cbor.h"
#include "core/base/compiled_name.h"
#include "core/base/files.h"
#include "core/engine/programs/build_cache.h"

namespace kernelpad {
namespace {

struct NvidiaLibrary {
  /// How its functions' names start.
  const char* pattern;
  const char* title;
  /// As after -l, or null if it is linked in any case or never.
  const char* file;
};

constexpr NvidiaLibrary kNvidiaLibraries[] = {
    {"cublasLt[A-Z]", "cuBLASLt", "cublasLt"},
    {"cublas[A-Z]", "cuBLAS", "cublas"},
    {"curand[A-Z]", "cuRAND's host functions", "curand"},
    {"cufft[A-Z]", "cuFFT", "cufft"},
    {"cusolver[A-Z]", "cuSOLVER", "cusolver"},
    {"cusparse[A-Z]", "cuSPARSE", "cusparse"},
    {"cudnn[A-Z]", "cuDNN", "cudnn"},
    {"nccl[A-Z]", "NCCL", "nccl"},
    {"nvrtc[A-Z]", "NVRTC", "nvrtc"},
    {"cudaGraphics|cudaGL", "graphics", nullptr},
    {"cuda[A-Z]", "this part of the CUDA runtime", nullptr},
    {"cu[A-Z]", "the driver API", "cuda"}};

const NvidiaLibrary* libraryOfFunction(const QString& name) {
  for (const NvidiaLibrary& library : kNvidiaLibraries)
    if (name.contains(QRegularExpression(QString("^(?:%1)").arg(library.pattern)))) return &library;
  return nullptr;
}

constexpr const char* kPerThreadStreams = "--default-stream=per-thread";

cuda::NvrtcInput supportInput(bool simulated, const QStringList& programFlags) {
  cuda::NvrtcInput input;
  input.name = "kernelpad-support.cpp";
  input.options = {"--std=c++17", "-O1", "--disable-warnings"};
  // Some systems turn it on, and then their headers define functions that the stand-in does.
  input.options << "--compiler-options=-U_FORTIFY_SOURCE";
  if (simulated && programFlags.contains(kPerThreadStreams)) input.options << kPerThreadStreams;
  QStringList names{"buffering.cpp", "on_gpu.cpp"};
  if (simulated) {
    names = QDir(":/runtime").entryList(QDir::Files, QDir::Name);
    names.removeAll("on_gpu.cpp");
  }
  for (const QString& name : names) {
    input.headers.insert(name.toUtf8(), resource("runtime/" + name));
    if (name.endsWith(".cpp")) input.source += "#include \"" + name.toUtf8() + "\"\n";
  }
  return input;
}

/// nvcc from the wheels looks in lib64, and they have lib.
QStringList libraryFoldersOf(const cuda::Nvcc& nvcc) {
  const QDir root(QFileInfo(nvcc.info().library.path).path() + "/..");
  QStringList folders;
  for (const char* name : {"lib64", "lib"})
    if (root.exists(name)) folders.append(QDir::cleanPath(root.filePath(name)));
  return folders;
}

/// The functions of NVIDIA's that the objects call, and do not define.
Result<QStringList> nvidiaFunctionsIn(const cuda::ScratchFolder& folder, const LinkJob& job) {
  const auto listed = cuda::Nvcc::runTool(folder, QStandardPaths::findExecutable("nm"),
                                          QStringList{"--undefined-only"} + job.objects);
  KERNELPAD_TRY(listed);
  static const QRegularExpression undefined(R"((?m) U ((?:cu|nccl|nvrtc)\w+)$)");
  QStringList names;
  for (const auto& match : undefined.globalMatch(QString::fromLatin1(listed->output))) {
    if (libraryOfFunction(match.captured(1)) != nullptr) names << match.captured(1);
  }
  names.removeDuplicates();
  return names;
}

QString withoutVersion(QString function) {
  return function.remove(QRegularExpression("_(v\\d|pt..)$"));
}

/// The wheels have a library only under the name with its version.
QString flagForLibrary(const QString& file, const cuda::Nvcc& nvcc) {
  static const QRegularExpression plain(R"(\A\w+\.so\.\d+\z)");
  for (const QDir folder : libraryFoldersOf(nvcc)) {
    if (folder.exists("lib" + file + ".so")) break;
    const QStringList versions = folder.entryList({"lib" + file + ".so.*"}).filter(plain);
    if (!versions.isEmpty()) return "-l:" + versions.last();
  }
  return "-l" + file;
}

/// For the libraries whose functions the objects call.
Result<QStringList> libraryFlags(const cuda::ScratchFolder& folder, const LinkJob& job) {
  const Result<QStringList> functions = nvidiaFunctionsIn(folder, job);
  KERNELPAD_TRY(functions);
  QStringList flags;
  for (const QString& function : *functions) {
    if (const char* file = libraryOfFunction(function)->file)
      flags << flagForLibrary(file, *job.nvcc);
  }
  flags.removeDuplicates();
  // The paths go in a file, since nvcc would paste them into a shell command.
  QByteArray folders;
  for (const QString& each : libraryFoldersOf(*job.nvcc))
    folders += "\"-L" + each.toUtf8() + "\" -Xlinker \"-rpath=" + each.toUtf8() + "\"\n";
  KERNELPAD_TRY(folder.put("kernelpad-libraries", folders));
  return flags << "--compiler-options=@kernelpad-libraries";
}

/// In the simulator, one variant's library must not keep the others from running. So each function
/// that the stand-in lacks says so only when it is called.
Result<QStringList> filesForCalls(const cuda::ScratchFolder& folder, const LinkJob& job) {
  const Result<QStringList> functions = nvidiaFunctionsIn(folder, job);
  KERNELPAD_TRY(functions);
  QString code = "extern \"C\" {\nvoid kernelpad_needs_gpu(const char*);\n";
  for (const QString& name : *functions) {
    code += QString(
                "[[gnu::weak]] void %1() { kernelpad_needs_gpu(\"calls %2, and the simulator "
                "cannot run %3\"); }\n")
                .arg(name, withoutVersion(name), libraryOfFunction(name)->title);
  }
  KERNELPAD_TRY(folder.put("kernelpad-lacking.cpp", code.toUtf8() + "}\n"));
  return QStringList{"kernelpad-lacking.cpp"};
}

/// With nothing else in sight, each copy that a process loads has static variables of its own.
Result<QStringList> flagsForCalls(const cuda::ScratchFolder& folder) {
  KERNELPAD_TRY(
      folder.put("kernelpad-exports", "{ global: kernelpad_call; kernelpad_share; local: *; };\n"));
  return QStringList{"--shared", "--linker-options=--version-script=kernelpad-exports,-z,defs,-s"};
}

Result<cuda::ScratchFolder::Outcome> runLinker(const cuda::ScratchFolder& folder,
                                               const LinkJob& job) {
  QStringList host{"-pthread"};
  // With fixed addresses, the line table holds for the running program as it is.
  if (job.simulated || !job.forCalls) host << "-no-pie";
  if (job.programFlags.contains("--compiler-options=-fopenmp")) host << "-fopenmp";
  if (job.forAnotherMachine) host << "-static-libstdc++" << "-static-libgcc";
  QStringList common = job.objects + QStringList{"-o", kLinkedName};
  if (job.forCalls) {
    const Result<QStringList> more =
        job.simulated ? filesForCalls(folder, job) : flagsForCalls(folder);
    KERNELPAD_TRY(more);
    common += *more;
  }
  if (job.simulated) {
    const QString compiler = cuda::Nvcc::findHostCompiler();
    return cuda::Nvcc::runTool(folder, compiler,
                               common + host + QStringList{"-lstdc++", "-lm", "-ldl"});
  }
  const Result<QStringList> libraries = libraryFlags(folder, job);
  KERNELPAD_TRY(libraries);
  // A library for calls is linked without the object that has the wrapper.
  if (!job.forCalls) common << "--linker-options=--wrap=__cudaPushCallConfiguration";
  return cuda::Nvcc::runTool(
      folder, job.nvcc->info().library.path,
      common + *libraries +
          QStringList{"--gpu-architecture=" + job.target.name(), "-Wno-deprecated-gpu-targets",
                      "--compiler-options=" + host.join(',')});
}

Diagnostic undefinedReference(const QString& name, const LinkJob& job) {
  const NvidiaLibrary* library = libraryOfFunction(name);
  if (name == "main")
    return {.message = "the program has no main()",
            .hint = "Name the file that has it too. Kernels alone run from //> lines."};
  if (!job.simulated || library == nullptr)
    return {.message = '"' + name + "\" is used, but no file of the program defines it",
            .hint = job.forCalls
                        ? "A call can use only this file and its headers."
                        : "If another file does, make that one a part of the program too."};
  const QString plain = withoutVersion(name);
  return {
      .message =
          QString("the simulator cannot run %1: the program calls %2").arg(library->title, plain),
      .hint = "Run the program on a GPU."};
}

QList<Diagnostic> linkErrorsIn(const QString& log, const LinkJob& job, const QString& folder) {
  static const QRegularExpression error(
      R"((?m)^(?:\S*ld(?:\.\w+)?: )?(?:(.*?):(\d+)(?::\(\S+\))?: |.*?: )?)"
      R"((undefined reference to|multiple definition of) [`'](.*?)'(?:;.*)?$)");
  QList<Diagnostic> errors;
  QSet<QString> told;
  for (const auto& match : error.globalMatch(log)) {
    const QString name = match.captured(4);
    const NvidiaLibrary* library = job.simulated ? libraryOfFunction(name) : nullptr;
    // One call shows that a library is needed.
    const QString topic = library != nullptr && library->file != nullptr ? library->title : name;
    if (told.contains(topic)) continue;
    told.insert(topic);
    Diagnostic found = match.captured(3).startsWith("undefined")
                           ? undefinedReference(name, job)
                           : Diagnostic{.message = '"' + name + "\" is defined in two files"};
    found.file = job.mainFile;
    if (match.hasCaptured(2)) {
      found.file = pathOfCompiledName(match.captured(1)).remove(folder + '/');
      found.line = match.captured(2).toInt();
    }
    errors.append(found);
  }
  if (errors.isEmpty())
    errors.append({.message = "the program could not be linked",
                   .file = job.mainFile,
                   .details = log.split('\n', Qt::SkipEmptyParts).mid(0, 20)});
  return errors;
}

}  // namespace

Result<QList<Diagnostic>> linkProgram(const cuda::ScratchFolder& folder, const LinkJob& job) {
  // Copies, since the cache's path is the user's and may hold anything.
  LinkJob local = job;
  for (qsizetype index = 0; index < job.objects.size(); ++index) {
    local.objects[index] = QString("linked-%1.o").arg(index);
    if (!QFile::copy(job.objects[index], folder.path() + '/' + local.objects[index]))
      return machineProblem("Cannot write a temporary file in " + folder.path() + '.');
  }
  const auto outcome = runLinker(folder, local);
  KERNELPAD_TRY(outcome);
  if (outcome->succeeded) return {};
  if (job.forCalls) KERNELPAD_TRY(checkLibrariesFound(outcome->output));
  return linkErrorsIn(QString::fromUtf8(outcome->output), job, folder.path());
}

Result<void> checkLibrariesFound(const QByteArray& log) {
  static const QRegularExpression missing(
      R"((?m)(?:error: ((\w+?)(?:_\w+|Dn|Sp)?\.h): No such file|(?:cannot find|not found:) (-l(\w+))))");
  const QRegularExpressionMatch match = missing.match(QString::fromUtf8(log));
  const bool header = match.hasCaptured(1);
  for (const NvidiaLibrary& library : kNvidiaLibraries) {
    if (library.file == nullptr || match.captured(header ? 2 : 4) != library.file ||
        match.captured(header ? 2 : 4) == "cuda")
      continue;
    return machineProblem(
        QString("The code needs %1, and nvcc finds no %2 on this machine.")
            .arg(library.title, header ? match.captured(1) : QString("lib%1.so").arg(library.file)),
        "Install it beside nvcc. It is part of the CUDA toolkit, and NVIDIA has wheels of it too.");
  }
  return {};
}

QByteArray supportKey(const cuda::Nvcc& nvcc, bool simulated, const QStringList& programFlags) {
  const cuda::NvrtcInput input = supportInput(simulated, programFlags);
  QCryptographicHash hash(QCryptographicHash::Sha1);
  for (const QString& tool : {nvcc.info().library.path, cuda::Nvcc::findHostCompiler()})
    hash.addData(cbor::write(FileStamp::of(QFileInfo(tool).canonicalFilePath())).toCbor());
  hash.addData(input.options.join(' ').toUtf8());
  for (const QByteArray& text : input.headers) hash.addData(text);
  return hash.result();
}

Result<QString> supportObject(const cuda::Nvcc& nvcc, bool simulated,
                              const QStringList& programFlags) {
  const QByteArray key = supportKey(nvcc, simulated, programFlags);
  QString path = build_cache::folderFor(key) + '/' + cuda::Nvcc::kObjectName;
  if (!build_cache::find(key).isEmpty()) return path;
  const cuda::ScratchFolder folder("support");
  const cuda::NvrtcOutput output =
      nvcc.compileObject(folder, supportInput(simulated, programFlags));
  if (output.failure)
    return machineProblem("Kernelpad's own host code did not compile: " + output.failure->meaning,
                          QString::fromUtf8(output.log.left(2000)));
  const Result<QByteArray> object =
      readFile(folder.path() + '/' + cuda::Nvcc::kObjectName, qint64{1} << 30);
  KERNELPAD_TRY(object);
  KERNELPAD_TRY(build_cache::store(key, {{cuda::Nvcc::kObjectName, *object}}));
  return path;
}

}  // namespace kernelpad

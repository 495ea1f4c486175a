#include "core/engine/cuda/nvcc.h"

#include <QDir>
#include <QRegularExpression>
#include <QStandardPaths>

#include <algorithm>

#include "core/base/compiled_name.h"
#include "core/base/files.h"
#include "core/engine/cuda/search_paths.h"

namespace kernelpad::cuda {
namespace {

constexpr qint64 kMostProductBytes = qint64{1} << 30;

/// Only what finds the host compiler and its headers. nvcc and gcc take options from many other
/// variables, and nvcc pastes those into its commands.
QProcessEnvironment nvccEnvironment() {
  static const QRegularExpression needed(
      R"(\A(?:PATH|HOME|LD_LIBRARY_PATH|CPATH|CPLUS_INCLUDE_PATH|COMPILER_PATH|GCC_EXEC_PREFIX|NVCC_CCBIN|NIX_\w+)\z)");
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  for (const QString& name : environment.keys()) {
    if (!name.contains(needed)) environment.remove(name);
  }
  environment.insert("LC_ALL", "C");
  return environment;
}

struct NvccArguments {
  QStringList forBoth;
  QStringList forSource{"--expt-relaxed-constexpr", "--extended-lambda",
                        "--compiler-options=@kernelpad-folders"};
  /// The text of the file that the preprocessor takes its include folders from.
  QByteArray folders = "-iquote .\n";
  bool assembles = false;
};

Result<NvccArguments> nvccArgumentsFor(const QStringList& options) {
  static const QRegularExpression plain(R"(\A-[\w=,./+-]+\z)");
  NvccArguments arguments;
  for (const QString& option : options) {
    const QByteArray folder =
        QFile::encodeName(option.section('=', 1)).replace('\\', "\\\\").replace('"', "\\\"");
    if (const bool own = option.startsWith(Nvcc::kOwnFolder);
        own || option.startsWith("--include-path=")) {
      arguments.folders += (own ? "\"-iquote" : "\"-I") + folder + "\"\n";
    } else if (option.startsWith(Nvcc::kShortFolder)) {
      arguments.folders += "\"-fmacro-prefix-map=" + folder + "/=\"\n";
    } else if (!option.contains(plain)) {
      return machineProblem(QString("The option \"%1\" cannot be given to nvcc.").arg(option));
    } else if (option.startsWith("--pre-include=") || option.startsWith("-D")) {
      arguments.forSource << option;
    } else if (option != "--device-int128" && option != "--device-as-default-execution-space") {
      arguments.forBoth << option;
      arguments.assembles |= option.startsWith("--gpu-architecture=sm_");
    }
  }
  return arguments;
}

/// nvcc has no name expressions. A kernel that stores the address shows the symbol in its PTX.
QByteArray withProbes(const NvrtcInput& input) {
  QByteArray text = "#line 1 \"" + compiledNameOf(input.name).toUtf8() + "\"\n" + input.source;
  if (input.nameExpressions.isEmpty()) return text + '\n';
  // As NVRTC numbers them.
  text += "\n\n#line 2 \"__nv_name_map\"\n";
  for (qsizetype index = 0; index < input.nameExpressions.size(); ++index) {
    text += QByteArray("extern \"C\" __global__ void ") + Nvcc::kProbePrefix +
            QByteArray::number(index) +
            "(const volatile void** __kp_to) { *__kp_to = (const volatile void*)(" +
            input.nameExpressions[index].simplified() + "); }\n";
  }
  return text;
}

/// Takes the probe out of the PTX, and gives its symbol. It is empty if there is none.
QByteArray takeProbe(QByteArray& ptx, qsizetype index) {
  static const QRegularExpression move(R"(\tmov\.[ub]64\s+%\w+, ([A-Za-z_$][\w$]*);\n)");
  const QByteArray name = Nvcc::kProbePrefix + QByteArray::number(index);
  const qsizetype entry = ptx.lastIndexOf(".entry " + name + '(');
  const qsizetype close = ptx.indexOf("\n}\n", entry);
  if (entry < 0 || close < 0) return {};
  const qsizetype start = ptx.lastIndexOf('\n', entry) + 1;
  const QRegularExpressionMatch match =
      move.match(QString::fromLatin1(ptx.mid(start, close - start)));
  if (!match.hasMatch()) return {};
  if (ptx.contains(".section\t.debug_info")) {  // which points into the probe
    ptx.remove(start + match.capturedStart(), match.capturedLength());
  } else {
    ptx.remove(start, close + 3 - start).replace("\t// .globl\t" + name + '\n', "");
  }
  return match.captured(1).toLatin1();
}

/// The line that shows a failure to be the machine's and not the code's, or empty.
QString machineFailureIn(const QByteArray& log) {
  static const QRegularExpression words(
      R"((?m)^(?:nvcc (?:fatal|error) +:.*|\S.*crt/host_config\.h:\d+:\d+: error: .*|)"
      R"(<command-line>: fatal error: .*|(?:/bin/)?sh: .*|(?:gcc|g\+\+|cc1plus): .*(?:error|memory).*|)"
      R"(\S.*(?:No space left on device|File too large|rror: out of memory|rror: error while writing).*|)"
      R"(Killed|Segmentation fault.*|File size limit exceeded.*)$)");
  return words.match(QString::fromUtf8(log)).captured().simplified();
}

}  // namespace

QList<Nvcc> Nvcc::findAll(QList<SkippedLibrary>& skipped) {
  static const QRegularExpression release(R"(release (\d+)\.(\d+))");
  static const QRegularExpression architecture(R"((?m)^compute_(\d+)$)");
  QList<Nvcc> found;
  for (const QString& listed : findTools("nvcc")) {
    // nvcc looks for its other programs beside the path that it was started by.
    const QString path = QFileInfo(listed).canonicalFilePath();
    if (!isSafeInQuotes(path)) {
      skipped.append({path, "nvcc would let a shell read a $, a quote or a backslash in its path"});
      continue;
    }
    const auto answerTo = [&](const char* question) {
      QProcess process;
      process.setProcessEnvironment(nvccEnvironment());
      process.start(path, {question});
      process.waitForFinished(10'000);
      return QString::fromUtf8(process.readAllStandardOutput());
    };
    const QRegularExpressionMatch version = release.match(answerTo("--version"));
    Nvcc nvcc;
    nvcc.info_.library = {path,
                          version.captured(1).toInt() * 1000 + version.captured(2).toInt() * 10};
    for (const auto& match : architecture.globalMatch(answerTo("--list-gpu-arch")))
      nvcc.info_.capabilities.append(match.captured(1).toInt());
    std::ranges::sort(nvcc.info_.capabilities);
    if (version.hasMatch() && !nvcc.info_.capabilities.isEmpty()) {
      found.append(nvcc);
    } else {
      skipped.append({path, "it does not tell its version and its targets"});
    }
  }
  return found;
}

QString Nvcc::findHostCompiler() {
  const QString chosen = qEnvironmentVariable("NVCC_CCBIN");
  if (QFileInfo(chosen).isDir()) return QStandardPaths::findExecutable("gcc", {chosen});
  if (!chosen.isEmpty()) return QStandardPaths::findExecutable(chosen);
  // nvcc starts gcc, which reads C++ only where g++ is installed.
  return QStandardPaths::findExecutable("gcc").isEmpty() ? QString()
                                                         : QStandardPaths::findExecutable("g++");
}

NvrtcOutput Nvcc::compile(const NvrtcInput& input) const {
  const Result<NvrtcOutput> output = tryCompile(input);
  if (output) return *output;
  return {Status{"nvcc", kCannotWork, {}, output.error().message}};
}

Result<ScratchFolder::Outcome> Nvcc::runTool(const ScratchFolder& folder, const QString& program,
                                             const QStringList& arguments) {
  if (!isSafeInQuotes(qEnvironmentVariable("NVCC_CCBIN")))
    return machineProblem("nvcc would let a shell read a $, a quote or a backslash in NVCC_CCBIN.");
  return folder.run(program, arguments, nvccEnvironment());
}

NvrtcOutput Nvcc::compileObject(const ScratchFolder& folder, const NvrtcInput& input) const {
  const Result<NvrtcOutput> output = tryCompileObject(folder, input);
  if (output) return *output;
  return {Status{"nvcc", kCannotWork, {}, output.error().message}};
}

Result<NvrtcOutput> Nvcc::tryCompileObject(const ScratchFolder& folder,
                                           const NvrtcInput& input) const {
  const Result<NvccArguments> arguments = nvccArgumentsFor(input.options);
  KERNELPAD_TRY(arguments);
  KERNELPAD_TRY(folder.put(input.name, input.source));
  KERNELPAD_TRY(folder.put("kernelpad-folders", arguments->folders));
  for (const auto& [name, text] : input.headers.asKeyValueRange())
    KERNELPAD_TRY(folder.put(name, text));
  const QStringList all =
      arguments->forBoth + arguments->forSource +
      QStringList{
          "-Wno-deprecated-gpu-targets", "--keep", "--compile", input.name, "-o", kObjectName};
  // Extended lambdas make any build a third slower, so they are only for code that asks for them.
  const auto asksForLambdas = [](const QByteArray& text) {
    return text.contains("extended-lambda") || text.contains("EXTENDED_LAMBDA");
  };
  QStringList quick = all;
  if (!asksForLambdas(input.source)) quick.removeAll("--extended-lambda");
  auto outcome = runTool(folder, info_.library.path, quick);
  if (outcome && !outcome->succeeded && quick != all && asksForLambdas(outcome->output))
    outcome = runTool(folder, info_.library.path, all);
  KERNELPAD_TRY(outcome);
  NvrtcOutput output;
  output.log = QByteArray(outcome->output).replace("./kernelpad/", "kernelpad/");
  // Code for several targets is kept under longer names, and any of them shows the kernels.
  const QStringList kept = QDir(folder.path()).entryList({"*.ptx"}, QDir::Files, QDir::Name);
  output.ptx = readFile(folder.path() + '/' + kept.value(0), kMostProductBytes)
                   .value_or(QByteArray())
                   .replace(folder.path().toUtf8(), "");
  if (outcome->succeeded) return output;
  if (const QString line = machineFailureIn(outcome->output); !line.isEmpty())
    return machineProblem("nvcc does not work: " + line);
  output.failure = Status{"nvcc", 1, {}, "the compile failed"};
  return output;
}

Result<NvrtcOutput> Nvcc::tryCompile(const NvrtcInput& input) const {
  const Result<NvccArguments> arguments = nvccArgumentsFor(input.options);
  KERNELPAD_TRY(arguments);
  const ScratchFolder folder("nvcc");
  KERNELPAD_TRY(folder.put("kernelpad-unit.cu", withProbes(input)));
  KERNELPAD_TRY(folder.put("kernelpad-folders", arguments->folders));
  for (const auto& [name, text] : input.headers.asKeyValueRange())
    KERNELPAD_TRY(folder.put(name, text));

  NvrtcOutput output;
  const auto step = [&](const QStringList& own, const QString& product) -> Result<QByteArray> {
    const auto outcome = runTool(
        folder, info_.library.path,
        arguments->forBoth + own + QStringList{"-Wno-deprecated-gpu-targets", "-o", product});
    KERNELPAD_TRY(outcome);
    output.log += QByteArray(outcome->output).replace("./kernelpad/", "kernelpad/");
    if (outcome->succeeded) return readFile(folder.path() + '/' + product, kMostProductBytes);
    if (const QString line = machineFailureIn(outcome->output); !line.isEmpty())
      return machineProblem("nvcc does not work: " + line);
    output.failure = Status{"nvcc", 1, {}, "the compile failed"};
    // nvcc has ptxas check the PTX, and those errors give lines of it.
    return readFile(folder.path() + '/' + product, kMostProductBytes).value_or(QByteArray());
  };
  const Result<QByteArray> ptx =
      step(arguments->forSource + QStringList{"--ptx", "kernelpad-unit.cu"}, "unit.ptx");
  KERNELPAD_TRY(ptx);
  output.ptx = QByteArray(*ptx).replace(folder.path().toUtf8(), "");
  if (output.failure) return output;
  for (qsizetype index = 0; index < input.nameExpressions.size(); ++index) {
    if (!output.symbols.emplace_back(takeProbe(output.ptx, index)).isEmpty()) continue;
    // In NVRTC's words.
    output.log += "__nv_name_map(" + QByteArray::number(index + 2) +
                  "): error: Name expression must form address\n";
    output.failure = Status{"nvcc", 1, {}, "a name has no symbol"};
  }
  if (output.failure || !arguments->assembles) return output;
  KERNELPAD_TRY(folder.put("unit.ptx", output.ptx));
  const Result<QByteArray> cubin = step({"--cubin", "unit.ptx"}, "unit.cubin");
  KERNELPAD_TRY(cubin);
  if (!output.failure) output.cubin = *cubin;
  return output;
}

}  // namespace kernelpad::cuda

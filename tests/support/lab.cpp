#include "tests/support/lab.h"

#include <sys/stat.h>

#include <QCoreApplication>

#include "core/base/files.h"
#include "core/hardware/device_choice.h"
#include "core/report/phrases.h"
#include "core/source/text_file.h"

namespace kernelpad::test {

Lab::Lab(const QString& deviceId, const QString& machine)
    : device(chooseDevice(deviceId == "sim" ? DriverSurvey{.machine = machine}
                                            : awaitSurvey(devices, machine),
                          deviceId)
                 .value_or(DeviceInfo())) {}

Compilation Lab::compile(const QString& text) {
  return awaitCompile(compiler, {.name = "/no such földer/test.cu",
                                 .text = text,
                                 .device = device,
                                 .goal = CompileGoal::Program});
}

RunResult Lab::run(const QString& text, const RunSettings& settings, const QStringList& variants) {
  const Compilation compilation = compile(text);
  if (compilation.program)
    return awaitRun(devices, device,
                    {.program = *compilation.program, .settings = settings, .variants = variants});
  Problem problem = compilation.problem.value_or(compilation.whyNotRunnable.value_or(Problem()));
  for (const Diagnostic& diagnostic : compilation.diagnostics)
    problem.message += phrases::diagnostic(diagnostic) + '\n';
  return {.device = device, .stage = RunStage::Finished, .problem = problem};
}

VariantResult Lab::runOne(const QString& text, const RunSettings& settings) {
  const RunResult result = run(text, settings);
  if (!result.variants.isEmpty()) return result.variants.first();
  VariantResult failed;
  failed.add({Fault::Kind::Other,
              "It did not run: " + phrases::problem(result.problem.value_or(Problem()))});
  return failed;
}

QString describe(const VariantResult& variant) {
  QStringList parts{variant.name, phrases::verdict(variant.verdict)};
  for (const Fault& fault : variant.faults) parts.append(fault.message);
  for (const BufferCheck& check : variant.checks) {
    parts.append(phrases::comparison(check));
    if (check.unwrittenCount > 0) parts.append(phrases::unwritten(check));
    for (const WrongElement& wrong : check.firstWrong)
      parts.append(wrong.got + " for " + wrong.wanted);
  }
  return parts.join(" | ");
}

QString examplePath(const QString& name) {
  return QCoreApplication::applicationDirPath() + "/../kernels/" + name;
}

QString exampleText(const QString& name) { return readTextFile(examplePath(name)).value().text; }

QStringList exampleNames() { return QDir(examplePath({})).entryList({"*.cu"}); }

StandIns::StandIns(const QString& scenario, const QStringList& folders)
    : path_("KERNELPAD_DRIVER_PATH",
            QStringList(folders)
                .replaceInStrings(QRegularExpression("^(?!/)"),
                                  QCoreApplication::applicationDirPath() + "/../fakes/")
                .join(':')),
      scenario_("FAKE_NVML", scenario) {}

QString Folder::put(const QString& name, const QByteArray& bytes) const {
  const QString file = filePath(name);
  QDir().mkpath(QFileInfo(file).path());
  if (!writeFile(file, bytes)) qFatal("%s cannot be written", qPrintable(file));
  return file;
}

QString Folder::hangingSource() const {
  mkfifo(QFile::encodeName(filePath("pipe.h")).constData(), S_IRUSR | S_IWUSR);
  return "#define PIPE \"" + filePath("pipe.h") + "\"\n#include PIPE\n";
}

QByteArray Folder::get(const QString& name) const {
  return readFile(filePath(name), kMaxSourceBytes).value_or(QByteArray());
}

}  // namespace kernelpad::test

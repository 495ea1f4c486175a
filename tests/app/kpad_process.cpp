#include "tests/app/kpad_process.h"

#include <QCoreApplication>
#include <QJsonDocument>
#include <QProcess>

namespace kernelpad::test {

QJsonValue KpadOutcome::json() const { return QJsonDocument::fromJson(out.toUtf8()).object(); }

KpadOutcome kpad(const QStringList& arguments, const QStringList& variables) {
  return runProgram(QCoreApplication::applicationDirPath() + "/kpad", arguments, variables);
}

KpadOutcome runProgram(const QString& program, const QStringList& arguments,
                       const QStringList& variables) {
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  for (const QString& variable : variables)
    environment.insert(variable.section('=', 0, 0), variable.section('=', 1));
  QProcess process;
  process.setProcessEnvironment(environment);
  process.start(program, arguments);
  const bool ended =
      process.waitForFinished(120'000) && process.exitStatus() == QProcess::NormalExit;
  return {ended ? process.exitCode() : -1, process.readAllStandardOutput(),
          process.readAllStandardError()};
}

}  // namespace kernelpad::test

#include "core/jobs/python_interpreters.h"

#include <unistd.h>

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QStandardPaths>

#include "core/base/files.h"

namespace kernelpad {
namespace {

constexpr const char* kPythonVariable = "KERNELPAD_PYTHON";
constexpr const char* kOnPath = "the first python3 on PATH that has NumPy";

bool isRunnableFile(const QFileInfo& file) { return file.isFile() && file.isExecutable(); }

/// Links are not followed: an environment's interpreter is one, and knows its place by it.
QString interpreterOf(const QString& environment) {
  const QFileInfo file(environment + "/bin/python");
  return isRunnableFile(file) ? file.absoluteFilePath() : QString();
}

Result<Interpreters> namedInterpreter(const QString& name) {
  QString path = name.contains('/') ? interpreterOf(name) : QStandardPaths::findExecutable(name);
  if (name.contains('/') && isRunnableFile(QFileInfo(name)))
    path = QFileInfo(name).absoluteFilePath();
  if (!path.isEmpty()) return Interpreters{{path}, "the one that KERNELPAD_PYTHON names"};
  return machineProblem("KERNELPAD_PYTHON names " + name + ", which is no program.",
                        "Set it to an interpreter, or to a virtual environment's folder.");
}

QString interpreterNear(const QString& start) {
  QDir folder(start);
  do {
    for (const char* name : {".venv", "venv"}) {
      // Anyone may have made one in a folder such as /tmp.
      const QFileInfo environment(folder.filePath(name));
      const bool own =
          environment.ownerId() == geteuid() || environment.ownerId() == QFileInfo(start).ownerId();
      if (QString path = interpreterOf(environment.filePath()); own && !path.isEmpty()) return path;
    }
  } while (folder.cdUp());
  return {};
}

QStringList interpretersOnPath() {
  QStringList paths;
  QStringList seen;
  for (const QString& folder : qEnvironmentVariable("PATH").split(':')) {
    const QFileInfo file(folder + "/python3");
    if (!folder.startsWith('/') || !isRunnableFile(file)) continue;
    const QString real = QDir(folder).canonicalPath();
    if (!seen.contains(real)) paths.append(file.filePath());
    seen.append(real);
  }
  return paths;
}

}  // namespace

Result<Interpreters> findInterpreters(const QString& folder) {
  if (const QString name = qEnvironmentVariable(kPythonVariable); !name.isEmpty())
    return namedInterpreter(name);
  const QString active = qEnvironmentVariable("VIRTUAL_ENV");
  if (const QString path = interpreterOf(active); !active.isEmpty() && !path.isEmpty())
    return Interpreters{{path}, "that of the active virtual environment"};
  if (const QString path = folder.isEmpty() ? folder : interpreterNear(folder); !path.isEmpty())
    return Interpreters{{path}, "that of the virtual environment nearest to the file"};
  if (const QStringList paths = interpretersOnPath(); !paths.isEmpty())
    return Interpreters{paths, kOnPath};
  return machineProblem("References in Python cannot run, since there is no python3 on PATH.",
                        "Install Python and NumPy, or set KERNELPAD_PYTHON to an interpreter.");
}

Problem lackOfNumpy(const Interpreters& interpreters) {
  const QString& first = interpreters.paths.first();
  return {Problem::Cause::Machine,
          interpreters.origin == kOnPath
              ? "References need Python 3.8 or later with NumPy, and no python3 on PATH is that."
              : QString("References need Python 3.8 or later with NumPy, and %1 is not that. It "
                        "is %2.")
                    .arg(first, interpreters.origin),
          interpreters.origin == kOnPath
              ? "Set KERNELPAD_PYTHON to one that is, or in the file's folder run: python3 -m venv "
                ".venv && .venv/bin/pip install numpy"
              : "Install NumPy there, or set KERNELPAD_PYTHON to another interpreter."};
}

PythonSurvey::PythonSurvey() {
  // With -c, Python imports from its working folder.
  process_.setWorkingDirectory("/");
  connect(&process_, &QProcess::finished, this, &PythonSurvey::takeAnswer);
  connect(
      &process_, &QProcess::errorOccurred, this,
      [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart) takeAnswer();
      },
      Qt::QueuedConnection);
  limit_.setSingleShot(true);
  limit_.setInterval(std::chrono::seconds(10));
  limit_.callOnTimeout(&process_, &QProcess::kill);
}

PythonSurvey::~PythonSurvey() {
  process_.disconnect(this);
  process_.kill();
  process_.waitForFinished();
}

void PythonSurvey::start(std::function<void(const Finding&)> done) {
  if (done_) return;
  done_ = std::move(done);
  const Result<Interpreters> found = findInterpreters({});
  if (!found) {
    fail(found.error());
    return;
  }
  interpreters_ = *found;
  asked_ = 0;
  askNext();
}

void PythonSurvey::askNext() {
  process_.start(interpreters_.paths[asked_++], {"-c", resource("python/describe_python.py")});
  process_.closeWriteChannel();
  limit_.start();
}

void PythonSurvey::takeAnswer() {
  limit_.stop();
  const QByteArray output = process_.isOpen() ? process_.readAllStandardOutput() : QByteArray();
  const QJsonArray versions = QJsonDocument::fromJson(output.trimmed().split('\n').last()).array();
  const QString numpy = versions.at(1).toString();
  const QString torch = versions.at(2).toString();
  if (numpy.isEmpty() && asked_ < interpreters_.paths.size()) {
    askNext();
  } else if (numpy.isEmpty()) {
    fail(lackOfNumpy(interpreters_));
  } else {
    QString summary =
        QString("Runs references on this machine, with NumPy %1 and %2. It is %3.")
            .arg(numpy, torch.isEmpty() ? "no PyTorch" : "PyTorch " + torch, interpreters_.origin);
    if (interpreters_.origin == kOnPath)
      summary +=
          " KERNELPAD_PYTHON, an active virtual environment, or a .venv in or above a "
          "file's folder would come before it.";
    std::exchange(done_, nullptr)(
        {Finding::State::Found, "Python", summary, versions.at(0).toString(), process_.program()});
  }
}

void PythonSurvey::fail(const Problem& problem) {
  std::exchange(done_, nullptr)({.state = Finding::State::Missing,
                                 .subject = "Python",
                                 .summary = problem.message,
                                 .remedy = problem.remedy});
}

}  // namespace kernelpad

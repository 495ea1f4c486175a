#include "core/jobs/python_process.h"

#include <unistd.h>

#include <QJsonDocument>
#include <QRegularExpression>

#include <csignal>

#include "core/base/files.h"
#include "core/storage/reference_cache.h"

namespace kernelpad {
namespace {

constexpr qsizetype kMostPrintedBytes = 2000;
constexpr int kMostPrintedLines = 12;
constexpr const char* kReferenceScript = "run_reference.py";

/// Without what would steer a terminal, and of a progress bar only its last state.
QString asPlainText(QString text) {
  static const QRegularExpression steering(
      R"(\x1B\[[0-9;?]*[A-Za-z]|[^\n\r]*\r(?=[^\n])|[\x00-\x08\x0B-\x1F\x7F-\x9F])");
  return text.remove(steering);
}

}  // namespace

Problem lackOfRoom(const QString& reason) {
  return {Problem::Cause::Machine,
          QString("The arrays for Python cannot be written in %1: %2.")
              .arg(reference_cache::folder(), reason),
          "Make room there, or set XDG_CACHE_HOME to another folder."};
}

double PythonProcess::limitSeconds() {
  const double given = qEnvironmentVariable("KERNELPAD_PYTHON_SECONDS").toDouble();
  return given > 0 ? std::min(given, 86400.0) : 600;
}

PythonProcess::PythonProcess(Interpreters interpreters, QString folder, const QJsonObject& task,
                             Listener listener)
    : interpreters_(std::move(interpreters)),
      folder_(std::move(folder)),
      listener_(std::move(listener)) {
  process_.setProcessChannelMode(QProcess::MergedChannels);
  // Tools such as pyenv choose by the working folder.
  process_.setWorkingDirectory(QFileInfo(task["file"].toString()).path());
  // Away from the terminal, whose Ctrl+C would end the script before it has cleared up.
  process_.setChildProcessModifier([] { setsid(); });
  connect(&process_, &QProcess::readyRead, this,
          [this] { output_ = (output_ + process_.readAll()).right(kMostPrintedBytes); });
  // Queued, so that the listener may delete the process.
  connect(&process_, &QProcess::finished, this, &PythonProcess::onFinished, Qt::QueuedConnection);
  connect(
      &process_, &QProcess::errorOccurred, this,
      [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart) onFinished();
      },
      Qt::QueuedConnection);
  tick_.callOnTimeout(this, &PythonProcess::onSecond, Qt::QueuedConnection);

  const Result<void> written =
      writeFile(folder_ + "/task.json", QJsonDocument(task).toJson()).and_then([this] {
        return writeFile(folder_ + '/' + kReferenceScript,
                         resource(QString("python/") + kReferenceScript));
      });
  if (!written) {
    QTimer::singleShot(0, this, [this, written] {
      finish(machineProblem(written.error().message, lackOfRoom({}).remedy));
    });
    return;
  }
  clock_.start();
  tick_.setTimerType(Qt::PreciseTimer);
  tick_.start(1000);
  startNext();
}

void PythonProcess::startNext() {
  QFile::remove(folder_ + "/outcome.json");
  output_.clear();
  process_.start(interpreters_.paths[tried_++], {"-u", folder_ + '/' + kReferenceScript, folder_});
}

void PythonProcess::onSecond() {
  if (!listener_.done) return;
  if (static_cast<double>(clock_.elapsed()) < limitSeconds() * 1000 ||
      process_.state() == QProcess::NotRunning) {
    // A copy, since it may delete this object.
    const auto working = listener_.working;
    working(clock_.elapsed() / 1000);
    return;
  }
  end();
  finish(Outcome{QString("was still running at its time limit of %1 s, and was stopped. "
                         "KERNELPAD_PYTHON_SECONDS sets another.")
                     .arg(limitSeconds()),
                 printed()});
}

void PythonProcess::onFinished() {
  if (!listener_.done) return;
  constexpr qint64 kMostOutcomeBytes = 16 << 20;
  const QJsonDocument told = QJsonDocument::fromJson(
      readFile(folder_ + "/outcome.json", kMostOutcomeBytes).value_or(QByteArray()));
  // One that was killed may have run the function, which must not run twice.
  const bool unfit = told["lacksNumpy"].toBool() ||
                     (told.isNull() && (process_.exitStatus() == QProcess::NormalExit ||
                                        process_.error() == QProcess::FailedToStart));
  if (unfit && tried_ < interpreters_.paths.size()) {
    startNext();
  } else if (unfit) {
    Problem problem = lackOfNumpy(interpreters_);
    if (told.isNull() && !printed().isEmpty())
      problem.message += " It said: " + printed().section('\n', -1).trimmed();
    finish(tl::unexpected(problem));
  } else if (told["unwritable"].isString()) {
    finish(tl::unexpected(lackOfRoom(told["unwritable"].toString())));
  } else {
    const QString failure =
        told["files"].isObject() ? "" : told["failure"].toString("crashed or was killed.");
    finish(Outcome{asPlainText(failure), printed(), told["files"].toObject(),
                   told["coarseType"].toString(), static_cast<double>(clock_.elapsed()) / 1000});
  }
}

void PythonProcess::end() {
  // The script needs some milliseconds, and more for a function that holds much memory.
  constexpr int kMostWaitMilliseconds = 2000;
  process_.disconnect(this);
  if (process_.state() == QProcess::NotRunning) return;
  process_.closeWriteChannel();
  if (process_.waitForFinished(kMostWaitMilliseconds)) return;
  if (const auto group = static_cast<pid_t>(process_.processId()); group > 0) kill(-group, SIGKILL);
  process_.waitForFinished();
}

void PythonProcess::finish(const Result<Outcome>& outcome) {
  tick_.stop();
  std::exchange(listener_.done, nullptr)(outcome);
}

QString PythonProcess::printed() const {
  // The stack that Python prints at a crash ends in the script's own lines.
  static const QRegularExpression own(R"((?m)^  File ".*/run_reference\.py", line \d+ in .*\n)");
  const QString text = asPlainText(QString::fromUtf8(output_)).remove(own).trimmed();
  return text.isEmpty() ? text
                        : "    " + text.section('\n', -kMostPrintedLines).replace("\n", "\n    ");
}

}  // namespace kernelpad

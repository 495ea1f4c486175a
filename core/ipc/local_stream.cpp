#include "core/ipc/local_stream.h"

#include <QCoreApplication>

#include "core/base/files.h"
#include "core/base/logging.h"

namespace kernelpad {

QString kpadPath() { return QCoreApplication::applicationDirPath() + "/kpad"; }

QString howItEnded(const QProcess& process) {
  return process.exitStatus() == QProcess::CrashExit
             ? "crashed or was killed"
             : QString("ended with exit code %1").arg(process.exitCode());
}

LocalStream::LocalStream(const WorkerLaunch& launch, QObject* parent, const QString& folder)
    : WorkerStream(parent) {
  QStringList command = launch.wrapper;
  if (!launch.outputs.isEmpty()) outputFolder_.emplace();
  for (const QString& name : launch.outputs)
    std::ranges::replace(command, name, outputPaths_.emplace_back(outputFolder_->filePath(name)));
  command << kpadPath() << "worker" << launch.role;

  connect(&process_, &QProcess::readyReadStandardOutput, this,
          [this] { emit received(process_.readAllStandardOutput()); });
  connect(&process_, &QProcess::readyReadStandardError, this, [this, role = launch.role] {
    const QByteArray words = process_.readAllStandardError();
    qCDebug(logging::worker).noquote() << role << "says:" << words.trimmed();
    lastWords_ = (lastWords_ + words).right(1024);
  });
  connect(&process_, &QProcess::finished, this, &LocalStream::onFinished);
  // Queued, because start() may report it before anything listens.
  connect(
      &process_, &QProcess::errorOccurred, this,
      [this](QProcess::ProcessError error) {
        if (error != QProcess::FailedToStart) return;
        emit ended({{WorkerFailure::Kind::NotStarted,
                     process_.program() + " did not start: " + process_.errorString()}});
      },
      Qt::QueuedConnection);
  process_.setWorkingDirectory(folder);
  process_.start(command.first(), command.mid(1));
}

LocalStream::~LocalStream() {
  process_.disconnect(this);
  process_.kill();
  process_.waitForFinished();
}

void LocalStream::write(const QByteArray& bytes) {
  if (process_.isWritable()) process_.write(bytes);
}

void LocalStream::whenCaughtUp(const std::function<void()>& done) {
  process_.waitForReadyRead(0);
  if (!signalsBlocked()) done();
}

void LocalStream::discard() {
  blockSignals(true);
  // A process with a GPU context takes a tenth of a second to end, which nobody should wait for.
  if (process_.state() == QProcess::NotRunning) {
    deleteLater();
  } else {
    process_.kill();
  }
}

void LocalStream::onFinished() {
  if (signalsBlocked()) {
    deleteLater();
    return;
  }
  const QString line = QString::fromUtf8(lastWords_).trimmed().section('\n', -1);
  WorkerEnding ending{
      {WorkerFailure::Kind::Ended,
       "it " + howItEnded(process_) + (line.isEmpty() ? "" : ", saying \"" + line + '"')}};
  for (const QString& path : std::as_const(outputPaths_))
    ending.outputs.append(readFile(path, WorkerLaunch::kMostOutputBytes).value_or(QByteArray()));
  emit ended(ending);
}

}  // namespace kernelpad

#include "core/worker/worker_process.h"

#include <QCoreApplication>

namespace kernelpad {
namespace {

using namespace std::chrono_literals;

constexpr auto kTimeToYield = 100ms;

QString endingOf(const QProcess& process, const QByteArray& lastWords) {
  const QString how = process.exitStatus() == QProcess::CrashExit
                          ? "it crashed or was killed"
                          : QString("it ended with exit code %1").arg(process.exitCode());
  const QString line = QString::fromUtf8(lastWords).trimmed().section('\n', -1);
  return line.isEmpty() ? how : how + ", saying \"" + line + '"';
}

}  // namespace

WorkerProcess::WorkerProcess(QStringList command) : command_(std::move(command)) {
  deadline_.setSingleShot(true);
  deadline_.setTimerType(Qt::PreciseTimer);
  connect(&deadline_, &QTimer::timeout, this, [this] {
    // If this process was the one held up, the reply may be waiting.
    const qint64 overdue = number_;
    process_->waitForReadyRead(0);
    if (running_ && number_ == overdue && !deadline_.isActive())
      fail(WorkerFailure::Kind::TimedOut, "it took too long");
  });
}

WorkerProcess::~WorkerProcess() {
  stop();
  for (QProcess* ending : findChildren<QProcess*>()) ending->waitForFinished();
}

QStringList WorkerProcess::localCommand(const QString& role) {
  return {QCoreApplication::applicationDirPath() + "/kpad", "worker", role};
}

qint64 WorkerProcess::processId() const { return process_ != nullptr ? process_->processId() : 0; }

void WorkerProcess::call(WorkerCall call) {
  std::erase_if(waiting_, [&](const WorkerCall& older) { return older.kind == call.kind; });
  if (running_ && running_->kind == call.kind && running_->onAnswer) {
    running_->onAnswer = nullptr;
    running_->onUpdate = nullptr;
    if (process_->isWritable()) process_->write(protocol::frame({number_, protocol::Kind::Yield}));
    const auto left =
        std::max(running_->grace - std::chrono::milliseconds(sinceSent_.elapsed()), kTimeToYield);
    deadline_.start(std::min(left, std::max(0ms, deadline_.remainingTimeAsDuration())));
  }
  waiting_.push_back(std::move(call));
  sendNext();
}

void WorkerProcess::extend(std::chrono::milliseconds timeLimit) {
  if (running_) deadline_.start(timeLimit);
}

void WorkerProcess::stop() {
  waiting_.clear();
  running_.reset();
  deadline_.stop();
  retire();
}

void WorkerProcess::close(std::chrono::milliseconds timeLimit, std::function<void()> done) {
  if (process_ == nullptr) {
    done();
    return;
  }
  // As a call that is never sent, it is answered when the process ends.
  running_ = WorkerCall{
      .onAnswer = [done = std::move(done)](const WorkerCall::Answer& /*answer*/) { done(); }};
  deadline_.start(timeLimit);
  process_->closeWriteChannel();
}

void WorkerProcess::retire() {
  QProcess* ending = std::exchange(process_, nullptr);
  if (ending == nullptr) return;
  ending->disconnect(this);
  if (ending->state() == QProcess::NotRunning) {
    ending->deleteLater();
    return;
  }
  // A process with a GPU context takes a tenth of a second to end, which nobody should wait for.
  connect(ending, &QProcess::finished, ending, &QObject::deleteLater);
  ending->kill();
}

void WorkerProcess::startProcess() {
  process_ = new QProcess(this);
  greeted_ = false;
  reader_ = {};
  const auto lastWords = std::make_shared<QByteArray>();
  connect(process_, &QProcess::readyReadStandardOutput, this, &WorkerProcess::readOutput);
  connect(process_, &QProcess::readyReadStandardError, this, [this, lastWords] {
    *lastWords = (*lastWords + process_->readAllStandardError()).right(1024);
  });
  connect(process_, &QProcess::finished, this,
          [this, lastWords] { fail(WorkerFailure::Kind::Ended, endingOf(*process_, *lastWords)); });
  // Queued, because start() may report it before the call has been sent.
  connect(
      process_, &QProcess::errorOccurred, this,
      [this, started = process_](QProcess::ProcessError error) {
        if (error != QProcess::FailedToStart || started != process_) return;
        fail(WorkerFailure::Kind::NotStarted,
             QString("%1 did not start: %2").arg(command_.first(), process_->errorString()));
      },
      Qt::QueuedConnection);
  process_->start(command_.first(), command_.mid(1));
}

void WorkerProcess::sendNext() {
  if (running_ || waiting_.empty()) return;
  if (process_ == nullptr) startProcess();
  running_ = std::move(waiting_.front());
  waiting_.pop_front();
  if (process_->isWritable())
    process_->write(protocol::frame({++number_, running_->kind, running_->body}));
  deadline_.start(running_->timeLimit);
  sinceSent_.start();
}

void WorkerProcess::readOutput() {
  const QProcess* source = process_;
  if (!greeted_) {
    if (!process_->canReadLine()) return;
    const QByteArray line = process_->readLine(200);
    greeted_ = line == protocol::greeting();
    if (!greeted_) {
      fail(WorkerFailure::Kind::NotStarted, QString(R"(%1 greeted with "%2" and not "%3")")
                                                .arg(command_.first(), QString(line.trimmed()),
                                                     QString(protocol::greeting().trimmed())));
      return;
    }
  }
  reader_.append(process_->readAllStandardOutput());
  while (process_ == source) {  // an answer's handler may end the process
    const auto next = reader_.next();
    if (!next) fail(WorkerFailure::Kind::Ended, next.error());
    if (!next || !*next) return;
    const protocol::Message& message = **next;
    if (!running_ || message.number != number_) continue;
    if (message.kind == protocol::Kind::Reply) {
      answer(message.body);
    } else if (const auto onUpdate = running_->onUpdate) {  // a copy, which outlives stop()
      onUpdate(message.body);
    }
  }
}

void WorkerProcess::fail(WorkerFailure::Kind kind, const QString& reason) {
  retire();
  if (running_) answer(tl::unexpected(WorkerFailure{kind, reason}));
}

void WorkerProcess::answer(const WorkerCall::Answer& answer) {
  deadline_.stop();
  const WorkerCall answered = *std::exchange(running_, std::nullopt);
  if (answered.onAnswer) answered.onAnswer(answer);
  sendNext();
}

}  // namespace kernelpad

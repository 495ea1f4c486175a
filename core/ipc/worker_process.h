#pragma once

#include <QElapsedTimer>
#include <QTimer>

#include <chrono>
#include <deque>

#include "core/ipc/answer_checks.h"
#include "core/ipc/worker_stream.h"

namespace kernelpad {

struct WorkerCall {
  using Answer = tl::expected<QCborValue, WorkerFailure>;

  protocol::Kind kind = protocol::Kind::Survey;
  QCborValue body;
  /// From when the request has reached the worker's machine.
  std::chrono::milliseconds timeLimit{};
  /// How long it may go on once a newer call of its kind waits, before the process is ended for it.
  std::chrono::milliseconds grace{};
  /// Null for a request that never leaves this machine.
  protocol::AnswerCheck isSound;
  std::function<void(const Answer&)> onAnswer;
  std::function<void(const QCborValue&)> onUpdate;
  /// The local files that the worker will read.
  QStringList files;
};

/// A client's end of one worker, which it starts when there is work and replaces when it is lost.
/// Calls run in order. A newer call replaces an older one of its kind, which is then never
/// answered.
class WorkerProcess : public QObject {
 public:
  /// `machine` names a Link, or is empty for this machine.
  explicit WorkerProcess(WorkerLaunch launch, QString machine = {});
  ~WorkerProcess() override { stop(); }

  /// Stops, unless that is its machine already.
  void moveTo(const QString& machine);

  void call(WorkerCall call);
  /// Gives the running call this long from now.
  void extend(std::chrono::milliseconds timeLimit);
  /// Ends the process, and drops every call unanswered.
  void stop();
  /// Asks the process to end by itself, and calls `done` once it has, or has been ended for being
  /// late.
  void close(std::chrono::milliseconds timeLimit, std::function<void()> done);
  /// Ends the process between two calls; those that wait go to a new one.
  void retire();

  bool busy() const { return running_ || !waiting_.empty(); }
  /// On its own machine; 0 if there is none.
  qint64 processId() const { return stream_ != nullptr ? stream_->processId() : 0; }
  /// Those of the launch, as the last process that ended by itself left them.
  const QByteArrayList& outputs() const { return outputs_; }

 private:
  void startProcess();
  void sendNext();
  void onDeadline();
  /// False until the greeting is whole and right. It takes the greeting off `bytes`.
  bool passGreeting(QByteArray& bytes);
  void read(QByteArray bytes);
  void fail(const WorkerFailure& failure);
  void answer(const WorkerCall::Answer& answer);

  WorkerLaunch launch_;
  QString machine_;
  /// A child of this object. Those that are being ended stay its children until they have.
  WorkerStream* stream_ = nullptr;
  /// What has come of it; absent once all has.
  std::optional<QByteArray> greeting_;
  protocol::Reader reader_;
  QByteArrayList outputs_;

  std::optional<WorkerCall> running_;
  std::deque<WorkerCall> waiting_;
  qint64 number_ = 0;
  QTimer deadline_;
  QElapsedTimer sinceSent_;
};

}  // namespace kernelpad

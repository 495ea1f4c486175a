#pragma once

#include <QElapsedTimer>
#include <QProcess>
#include <QTimer>

#include <chrono>
#include <deque>

#include "core/worker/protocol.h"

namespace kernelpad {

/// Why a request got no reply. The process is gone, and the next request starts a new one.
struct WorkerFailure {
  enum class Kind { NotStarted, Ended, TimedOut };

  Kind kind = Kind::Ended;
  /// A clause, such as "it crashed or was killed".
  QString reason;
};

struct WorkerCall {
  using Answer = tl::expected<QCborValue, WorkerFailure>;

  protocol::Kind kind = protocol::Kind::Survey;
  QCborValue body;
  std::chrono::milliseconds timeLimit{};
  /// How long it may go on once a newer call of its kind waits, before the process is ended for it.
  std::chrono::milliseconds grace{};
  std::function<void(const Answer&)> onAnswer;
  std::function<void(const QCborValue&)> onUpdate;
};

/// A client's end of one worker, which it starts when there is work and replaces when it is lost.
/// Calls run in order. A newer call replaces an older one of its kind, which is then never
/// answered.
class WorkerProcess : public QObject {
 public:
  /// `command` is the program and its arguments.
  explicit WorkerProcess(QStringList command);
  ~WorkerProcess() override;

  /// The command for this installation's own `kpad worker ROLE`.
  static QStringList localCommand(const QString& role);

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
  /// 0 if there is none.
  qint64 processId() const;

 private:
  void startProcess();
  void sendNext();
  void readOutput();
  void fail(WorkerFailure::Kind kind, const QString& reason);
  void answer(const WorkerCall::Answer& answer);

  QStringList command_;
  /// A child of this object. Those that are being ended stay its children until they have.
  QProcess* process_ = nullptr;
  bool greeted_ = false;
  protocol::Reader reader_;

  std::optional<WorkerCall> running_;
  std::deque<WorkerCall> waiting_;
  qint64 number_ = 0;
  QTimer deadline_;
  QElapsedTimer sinceSent_;
};

}  // namespace kernelpad

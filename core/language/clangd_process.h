#pragma once

#include <QProcess>
#include <QTimer>

#include <map>

#include "core/language/rpc_messages.h"

namespace kernelpad {

/// One run of clangd, as a child process. Calls may be made at once, and wait for its start.
class ClangdProcess : public QObject {
 public:
  using Answer = std::function<void(const Result<QJsonValue>&)>;

  ClangdProcess(const QString& program, QObject* parent);
  ~ClangdProcess() override;

  /// A refusal by clangd is a problem of Cause::Usage. Gives the call's number.
  qint64 call(const QString& method, const QJsonObject& parameters, Answer done);
  /// It is never answered, and clangd may drop its work on it.
  void cancel(qint64 number);
  void notify(const QString& method, const QJsonObject& parameters);
  /// Ends it, answers the waiting calls with the problem, and deletes this object later.
  void end(const Problem& problem);
  qint64 processId() const { return process_.processId(); }

  std::function<void(const QString& method, const QJsonObject& parameters)> onNotification;
  /// Called once, if it ends by itself, hangs or is too old.
  std::function<void(const Problem&)> onFailure;

 private:
  void send(const QJsonObject& message);
  void read();
  void take(const QJsonObject& message);
  void finishStarting(const Result<QJsonValue>& answer);
  void fail(const Problem& problem);

  QProcess process_;
  RpcReader reader_;
  /// What is to be sent once it has answered the first call. Absent after that.
  std::optional<QByteArray> held_;
  std::map<qint64, Answer> waiting_;
  qint64 lastNumber_ = 0;
  /// Runs while a call waits, from the last answer.
  QTimer patience_;
  bool ended_ = false;
};

}  // namespace kernelpad

#pragma once

#include <QProcess>
#include <QTemporaryDir>

#include "core/ipc/worker_stream.h"

namespace kernelpad {

/// This installation's own kpad.
QString kpadPath();
/// A clause on how a process ended, such as "ended with exit code 1".
QString howItEnded(const QProcess& process);

/// A worker that is a child of this process.
class LocalStream : public WorkerStream {
 public:
  /// It runs in `folder`, if one is given.
  LocalStream(const WorkerLaunch& launch, QObject* parent, const QString& folder = {});
  ~LocalStream() override;

  void share(const QStringList& /*paths*/) override {}
  void write(const QByteArray& bytes) override;
  void endInput() override { process_.closeWriteChannel(); }
  void whenDelivered(const std::function<void()>& done) override { done(); }
  void whenCaughtUp(const std::function<void()>& done) override;
  void discard() override;
  qint64 processId() const override { return process_.processId(); }

 private:
  void onFinished();

  std::optional<QTemporaryDir> outputFolder_;
  QStringList outputPaths_;
  QByteArray lastWords_;
  QProcess process_;
};

}  // namespace kernelpad
